package dev.workflowstream.chat;

import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.boot.WebApplicationType.SERVLET;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.examples.SupportAssistant;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.OpenAiWire;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.retrieval.search.DocumentRetriever;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.databind.JsonNode;

/** The manual's support assistant, on a real client of a mock provider. */
@Tag("extended")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SupportAssistantTest {

    private final Apps apps = new Apps();
    private final List<String> refunds = new CopyOnWriteArrayList<>();
    private final Map<String, Long> tokensByKey = new ConcurrentHashMap<>();
    private MockProvider model;
    private ChatNode node;
    private ChatPage customer;
    private ChatPage staff;

    private final class Shop implements SupportAssistant.Shop {
        @Override
        public boolean isStaff(ChatUser user) {
            return user.name().equals("staff");
        }

        @Override
        public DocumentRetriever handbook(String tenant) {
            return query -> List.of(new Document("Returns are free", Map.of("url", tenant + "/returns")));
        }

        @Override
        public String refund(ChatUser user, String order, String key) {
            refunds.add(order + " to " + user.name());
            return "Refunded";
        }

        @Override
        public boolean hasCredit(String tenant) {
            return !tenant.contains("broke");
        }

        @Override
        public void charge(String tenant, long tokens, String key) {
            tokensByKey.put(key, tokens);
        }
    }

    @BeforeAll
    void start() throws IOException {
        model = new MockProvider(new OpenAiWire());
        ApplicationContextInitializer<GenericApplicationContext> beans = context -> {
            context.registerBean(SupportAssistant.Shop.class, Shop::new);
            context.registerBean(
                    ChatClient.Builder.class, () -> ChatClient.builder(SpringAiClients.openAi(model, null, context)));
        };
        node = new ChatNode(apps.start(
                SERVLET, ChatNode.OnServlet.class, SupportAssistant.class, beans, "server.shutdown=immediate"));
    }

    @AfterAll
    void stop() throws IOException {
        apps.close();
        model.close();
    }

    @BeforeEach
    void openPages() {
        customer = node.page(ChatFixture.newName(), "customer from https://a.example");
        staff = node.page(customer.chatId(), "staff from https://a.example");
    }

    @Test
    void theManualShowsThisCode() throws IOException {
        String source =
                Files.readString(Path.of("src/test/java/dev/workflowstream/chat/examples/SupportAssistant.java"));

        assertThat(Path.of("../docs/support-assistant.md"))
                .content()
                .contains(source.substring(source.indexOf("@Configuration")));
    }

    @Test
    void aQuestionWithAFileGetsSourcesIsListedAndIsCharged() {
        model.script(saying("It is free").usage(700, 77));
        JsonNode receipt = customer.upload(
                        "?filename=receipt.txt", "text/plain", HttpRequest.BodyPublishers.ofString("Order 17"))
                .json();

        Response answer = customer.submit(ChatPage.question("q", Map.of("type", "text", "text", "Returns?"), receipt));

        assertThat(answer.values("url")).containsExactly("https://a.example/returns");
        assertThat(model.lastRequest().last().text()).contains("Order 17", "Returns are free");
        assertThat(customer.list("").findValuesAsString("id")).contains(customer.chatId());
        await().until(() -> tokensByKey.containsValue(777L));
    }

    @Test
    void onlyTheTenantsOwnStaffApprovesARefund() {
        model.script(calling("refund", "{\"order\":\"17\"}"), saying("Not yet"), saying("Done"));
        customer.ask("q", "Refund 17").events();
        JsonNode waiting = customer.messages("").get(1);

        customer.decide(waiting, true).isRefused(403, "may not");
        node.page(customer.chatId(), "staff from https://b.example")
                .decide(waiting, true)
                .isRefused(403, "may not");
        assertThat(staff.put("/support/" + customer.chatId() + "/replies/r", "Let me check").status)
                .isEqualTo(200);
        customer.ask("more", "Any news?").events();
        assertThat(model.lastRequest().results()).singleElement().asString().contains("waits for");
        staff.decide(waiting, true).events();

        assertThat(refunds).containsExactly("17 to customer");
        assertThat(customer.texts()).containsExactly("Refund 17", "Done", "Let me check", "Any news?", "Not yet");
    }

    @Test
    void aPersonStepsInWhileTheModelAnswers() {
        model.script(saying("Perhaps").fallSilent());
        Response answer = customer.ask("q", "Help").until("text-delta");
        String reply = "/support/" + customer.chatId() + "/replies/r";

        assertThat(customer.put(reply, "I am staff").status).isEqualTo(403);
        staff.put(reply, "I will take it from here");

        assertThat(answer.types()).endsWith("abort");
        assertThat(customer.texts()).containsExactly("Help", "Perhaps", "I will take it from here");
        assertThat(customer.messages("").at("/2/author").asString()).isEqualTo("staff");
    }

    @Test
    void aTenantWithoutCreditIsRefused() {
        assertThat(node.page(ChatFixture.newName(), "customer from https://broke.example")
                        .ask("q", "Hi")
                        .status)
                .isEqualTo(429);
    }
}
