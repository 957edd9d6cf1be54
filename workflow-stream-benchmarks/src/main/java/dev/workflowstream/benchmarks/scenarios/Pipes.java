package dev.workflowstream.benchmarks.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.JsonNode;

/** Many model answers at once, each piped into a stream and followed on the same node. */
public record Pipes(Lab lab) {

    private static final int TOKENS_PER_SECOND = 50;

    public void run() throws Exception {
        Stage stage = lab.stage();
        int pipes = lab.options.scaled(1_000);
        JsonNode answer = stage.own(Child.java(Pipes.class, "256m", stage.url, pipes + "", lab.options.seconds(8) + ""))
                .next();
        String work = "%,d pipes at 50 tokens/s, each followed, in `-Xmx256m`, ".formatted(pipes);
        lab.report.figure(work + "p50", Unit.MILLIS, answer.path("p50").asDouble());
        lab.report.atMost(work + "p99", Unit.MILLIS, answer.path("p99").asDouble(), 100);
    }

    /** The node. Takes a JDBC URL, the number of pipes, and the seconds of warm-up and again of measurement. */
    public static void main(String[] args) throws Exception {
        int pipes = Integer.parseInt(args[1]);
        int tokens = TOKENS_PER_SECOND * Integer.parseInt(args[2]);
        try (Ours ours = new Ours(args[0])) {
            List<String> streams =
                    Stream.generate(Writing::newStream).limit(pipes).toList();
            Arrivals arrivals = new Arrivals(pipes, 32, tokens, tokens);
            List<Sinks.Many<String>> models = new ArrayList<>();
            for (String stream : streams) {
                Sinks.Many<String> model = Sinks.many().unicast().onBackpressureBuffer();
                models.add(model);
                arrivals.watch(ours.writer.pipeText(stream, model.asFlux()).toCompletableFuture());
            }
            Disposable followers = ours.follow(streams, arrivals);
            ObjIntConsumer<byte[]> send = (token, pipe) ->
                    models.get(pipe).tryEmitNext(new String(token, UTF_8)).orThrow();
            arrivals.prime(send).run(pipes * TOKENS_PER_SECOND, send);
            followers.dispose();
            Child.answer(Map.of("p50", arrivals.millis(50), "p99", arrivals.millis(99)));
        }
    }
}
