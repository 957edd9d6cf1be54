package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

class WebFluxChatTest extends ChatAcceptance {

    @Override
    ChatNode.Server server() {
        return ChatNode.Server.NETTY;
    }

    @Test
    void agentsThatBlockInTheirRetriesHoldUpNoRoute() throws InterruptedException {
        int agents = Schedulers.DEFAULT_BOUNDED_ELASTIC_SIZE + 10;
        Semaphore blocked = new Semaphore(0);
        CompletableFuture<Part> released = new CompletableFuture<>();
        List<ChatPage.Response> answers = new ArrayList<>();
        for (int i = 0; i < agents; i++) {
            script.add(failingAfter());
            script.add(Flux.defer(() -> {
                blocked.release();
                return Flux.just(released.join());
            }));
            answers.add(node.page(newName(), "owner").ask("q", "Hi"));
            blocked.acquire();
        }

        assertThat(page.ask("q", "Hi").text()).isEqualTo("re: Hi");

        released.complete(new Part.Text("Late"));
        assertThat(answers).map(ChatPage.Response::text).containsOnly("Late");
    }
}
