package dev.workflowstream.benchmarks.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Child;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;

/** world-postgres in a Node process, which is told each token and tells what its followers get. No token is an end. */
final class WorldCarrier implements Carrier {

    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private final Child node;

    WorldCarrier(String url, Tally tally) throws Exception {
        node = WorldPostgres.start("world-postgres-chat", url);
        node.onExit(tally::failed);
        node.onAnswer(line -> {
            String stream = line.path("stream").asString();
            if (line.has("token")) {
                requireNonNull(answers.get(stream))
                        .receive(line.path("token").asString().getBytes(UTF_8));
            } else {
                requireNonNull(answers.remove(stream)).end();
            }
        });
    }

    @Override
    public void open(Answer answer) {
        answers.put(answer.stream, answer);
        node.tell(Map.of("stream", answer.stream, "run", Writing.runOf(answer.stream)));
        Flux.from(answer)
                .subscribe(
                        token -> node.tell(Map.of("stream", answer.stream, "token", token)),
                        answer::fail,
                        () -> node.tell(Map.of("stream", answer.stream)));
    }
}
