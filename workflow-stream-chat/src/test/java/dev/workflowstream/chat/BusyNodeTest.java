package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamWriter;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationContextInitializer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** A node whose tokens share commits, or whose writer says that it is overloaded. */
class BusyNodeTest extends ChatFixture {

    private final AtomicBoolean overloaded = new AtomicBoolean();

    @Override
    Object[] parts() {
        BeanPostProcessor steered = new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (!(bean instanceof StreamWriter)) {
                    return bean;
                }
                ProxyFactory proxy = new ProxyFactory(bean);
                proxy.addAdvice((MethodInterceptor)
                        call -> call.getMethod().getName().equals("isOverloaded") ? overloaded.get() : call.proceed());
                return proxy.getProxy();
            }
        };
        ApplicationContextInitializer<?> withIt =
                context -> context.getBeanFactory().addBeanPostProcessor(steered);
        return new Object[] {withIt};
    }

    @AfterEach
    void recover() {
        overloaded.set(false);
    }

    @Test
    void aQuestionIsRefusedWithNothingStoredAndCanBeSentAgain() {
        page.ask("q1", "one").events();
        overloaded.set(true);

        ChatPage.Response refused = page.ask("q2", "two");

        refused.isRefused(503, "busy");
        assertThat(refused.headers.firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(3L, 10L);
        assertThat(page.texts()).containsExactly("one", "re: one");
        overloaded.set(false);
        assertThat(page.ask("q2", "two").text()).isEqualTo("re: two");
    }

    @Test
    void aRunningAnswerCanBeResumedAndGoesOn() {
        Sinks.Many<Part> model = held("so far");
        ChatPage.Response first = page.ask("q1", "one").until("text-delta");
        overloaded.set(true);

        ChatPage.Response resumed = page.resume().until("text-delta");
        model.tryEmitNext(new Part.Text(", and the rest")).orThrow();
        model.tryEmitComplete().orThrow();

        assertThat(first.text()).isEqualTo(resumed.text()).isEqualTo("so far, and the rest");
    }

    @Test
    void anAnswerThatWaitsForItsPageGoesOn() {
        script.add(Flux.just(Part.ToolCall.forClient("c", "any", Map.of())));
        script.add(Flux.just(new Part.Text("Done")));
        ChatPage.Response asked = page.ask("q1", "one");
        asked.events();
        overloaded.set(true);

        ChatPage.Response continued = page.submit(withResult(asked.messageId(), "c", 1));

        assertThat(continued.status).isEqualTo(200);
        assertThat(continued.text()).isEqualTo("Done");
    }

    @Test
    void tokensOfAnyTextArriveWholeAndInOrder() {
        String text = "t r {\"type\":\"retry\"}\r\n\ndata: \\ é 語 😀 ".repeat(200);
        Flux<String> tokens = Flux.fromStream(() -> text.chars().mapToObj(unit -> String.valueOf((char) unit)));
        script.add(Flux.concat(tokens.map(Part.Reasoning::new), tokens.map(Part.Text::new)));

        ChatPage.Response answer = page.ask("q1", "one");

        assertThat(answer.text()).isEqualTo(text + text);
        assertThat(page.messages("").get(1).findValuesAsString("text")).containsExactly(text, text);
    }
}
