package dev.workflowstream.benchmarks.scenarios;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAnswers;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatTool;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;

/** What a tool's call costs, and what calls cost while they wait for approval. Each question names the tool to call. */
public final class Tools {

    private static final int LEASE_SECONDS = 6;
    private static final int ASKERS = 32;
    private static final String INSERT = "insert into payment values (1)";

    private final Lab lab;
    private final Stage stage;
    private final ChatAnswers answers;
    private final Agent agent;

    public Tools(Lab lab) {
        this.lab = lab;
        stage = lab.stage();
        stage.jdbc.execute("create table payment (amount int)");
        ConfigurableApplicationContext app = stage.own(
                App.start(stage.url, List.of("workflow.stream.lease-time=" + LEASE_SECONDS + "s"), Agent.class));
        answers = app.getBean(ChatAnswers.class);
        agent = app.getBean(Agent.class);
    }

    public void calls() throws Exception {
        List<Callable<Double>> sides = List.of(
                () -> call("ordinary"),
                () -> call("transactional"),
                () -> Timing.millis(() -> agent.jdbc.update(INSERT)));
        List<Double> millis = Timing.inTurns(lab.options.rounds(400), Duration.ZERO, sides);
        lab.report.figure("A call of a tool that does nothing", Unit.MILLIS, millis.get(0));
        lab.report.figure("A call of a transactional tool that inserts a row", Unit.MILLIS, millis.get(1));
        lab.report.figure("That insert alone, with its commit", Unit.MILLIS, millis.get(2));
    }

    /** The first tenth starts the node's pools and fills its caches. */
    public void approvals() throws Exception {
        int count = lab.options.scaled(100_000);
        leaveWaiting(0, count / 10);
        long heap = heap();
        leaveWaiting(count / 10, count);
        String work = "Heap that %,d waiting approvals take more than %,d".formatted(count, count / 10);
        lab.report.figure(work, Unit.of("MB"), (heap() - heap) / (double) (1 << 20));
    }

    /** The time from the agent's call until it is asked again with the result. */
    private double call(String tool) throws InterruptedException {
        answers.ask(UUID.randomUUID().toString(), ChatMessage.user("q", tool));
        double millis = requireNonNull(agent.times.poll(Timing.PATIENCE.toSeconds(), SECONDS));
        Thread.sleep(2); // The answer's end is no part of the next call.
        return millis;
    }

    private void leaveWaiting(int from, int to) throws Exception {
        Timing.together(ASKERS, thread -> {
            for (int chat = from + thread; chat < to; chat += ASKERS) {
                answers.ask("" + chat, ChatMessage.user("q", "guarded"));
            }
        });
        Timing.until(
                "every answer waits",
                () -> stage.number(
                                "select count(*) from workflow_stream.stored_message where role = 'ASSISTANT' and state = 'COMPLETED'")
                        == to);
        // A node remembers an answer for a lease after its end, in case a failover loses it.
        Thread.sleep(SECONDS.toMillis(LEASE_SECONDS + 3));
    }

    private static long heap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    static final class Agent {

        final BlockingQueue<Double> times = new LinkedBlockingQueue<>();
        final JdbcTemplate jdbc;
        private volatile long calledAt;

        Agent(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Bean
        Chat chat() {
            return Chat.builder(this::answer, ChatAccess.owner())
                    .tools(
                            ChatTool.of("ordinary", input -> "done"),
                            ChatTool.of("transactional", input -> jdbc.update(INSERT))
                                    .transactional(),
                            ChatTool.of("guarded", input -> "done").needingApproval())
                    .build();
        }

        private Flux<Part> answer(Turn turn) {
            if (turn.history().size() == 1) {
                calledAt = System.nanoTime();
                return Flux.just(Part.ToolCall.of("call", turn.prompt(), Map.of()));
            }
            Assert.state(
                    !turn.history().get(1).parts(Part.ToolResult.class).get(0).failed(), "A tool has failed");
            times.add((System.nanoTime() - calledAt) / 1e6);
            return Flux.just(new Part.Text("Done"));
        }
    }
}
