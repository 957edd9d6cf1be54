package dev.workflowstream.benchmarks.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.StartWorkflowOptions;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.testing.TestPostgres;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;

/**
 * DBOS Transact: a workflow for each answer, and a thread on {@code readStream} for each follower. Tokens are written
 * from within one step, which saves the checkpoint that a write from the workflow itself would add to each.
 */
final class DbosCarrier implements Carrier {

    private static final String KEY = "answer";

    /** A follower takes a second connection while it holds one, so a pool with fewer than the followers deadlocks. */
    private static final int POOL_SIZE = 128;

    /** DBOS calls workflows through an interface. */
    public interface Answering {
        void answer(String stream);
    }

    private final DBOS dbos;
    private final Answering workflows;
    private final Map<String, Answer> waiting = new ConcurrentHashMap<>();

    DbosCarrier(String url) {
        dbos = new DBOS(DBOSConfig.defaults("chat").withDataSource(TestPostgres.pool(url, POOL_SIZE)));
        workflows = dbos.registerProxy(Answering.class, new Answering() {
            @Override
            @Workflow
            public void answer(String stream) {
                Flux<String> tokens = Flux.from(requireNonNull(waiting.remove(stream)));
                dbos.runStep(() -> tokens.toIterable().forEach(token -> dbos.writeStream(KEY, token)), "generate");
                dbos.closeStream(KEY);
            }
        });
        dbos.launch();
    }

    @Override
    public void open(Answer answer) {
        waiting.put(answer.stream, answer);
        dbos.startWorkflow(() -> workflows.answer(answer.stream), new StartWorkflowOptions(answer.stream));
        Timing.THREADS.execute(() -> answer.attempt(() -> {
            dbos.readStream(answer.stream, KEY)
                    .forEachRemaining(token -> answer.receive(((String) token).getBytes(UTF_8)));
            answer.end();
        }));
    }
}
