package dev.workflowstream.benchmarks.scenarios;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.ChatServer;
import dev.workflowstream.benchmarks.contenders.EventSource;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.springframework.util.Assert;
import org.springframework.web.client.RestClient;
import reactor.core.Disposable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Devices that each watch a chat's events on one node, while another node posts. */
public final class Watchers {

    private static final int HEAP_MB = 512;

    /** Long enough for the nodes to be idle again. */
    private static final int PAUSE_MILLIS = 10;

    private final Lab lab;
    private final Stage stage;
    private final Server server;
    private final ChatHistory history;
    private final Semaphore snapshots = new Semaphore(0);
    private final BlockingQueue<String> arrived = new LinkedBlockingQueue<>();

    public Watchers(Lab lab) throws Exception {
        this.lab = lab;
        stage = lab.stage();
        server = new Server(stage, HEAP_MB + "m", Server.WEBFLUX, "spring.profiles.active=" + Server.CHAT);
        history = stage.own(App.start(stage.url, List.of())).getBean(ChatHistory.class);
    }

    public void run() throws Exception {
        int devices = lab.options.scaled(10_000);
        Timing.together(4, thread -> {
            for (int chat = thread; chat < devices; chat += 4) {
                ChatServer.fill(history, "user", "" + chat, 4);
            }
        });
        stage.settle();
        watch(0, 1);
        for (int i = 0; i < lab.options.scaled(2_000); i++) {
            post(0);
        }
        latency("A message reaches the only device", 1);

        watch(1, devices);
        String work = "Heap in use with %,d idle devices, Netty, `-Xmx%dm`".formatted(devices, HEAP_MB);
        long heap = requireNonNull(RestClient.create()
                .get()
                .uri("http://127.0.0.1:" + server.port + "/heap")
                .retrieve()
                .body(Long.class));
        lab.report.figure(work, Unit.of("MB"), heap / (double) (1 << 20));
        latency("A message reaches one of %,d devices".formatted(devices), devices);
    }

    /** Returns when each has its snapshot. A hundred connect at a time. */
    private void watch(int from, int to) throws InterruptedException {
        for (int first = from; first < to; first += 100) {
            int count = Math.min(100, to - first);
            for (int chat = first; chat < first + count; chat++) {
                Disposable device = EventSource.follow(server.port, "/api/chat/" + chat + "/events", this::take)
                        .subscribe(null, error -> arrived.add(error.toString()));
                stage.own(device::dispose);
            }
            Assert.state(snapshots.tryAcquire(count, Timing.PATIENCE.toSeconds(), SECONDS), "A snapshot is missing");
        }
    }

    private void take(byte[] data) {
        JsonNode event = JsonMapper.shared().readTree(data);
        if (event.path("type").asString().equals("snapshot")) {
            snapshots.release();
        } else {
            arrived.add(event.at("/message/id").asString(event.toString()));
        }
    }

    private void latency(String work, int chats) throws InterruptedException {
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < lab.options.scaled(300); i++) {
            Thread.sleep(PAUSE_MILLIS);
            millis.add(post(i * 19 % chats));
        }
        Collections.sort(millis);
        lab.report.figure(work + ", median", Unit.MILLIS, Timing.median(millis));
        lab.report.figure(work + ", p99", Unit.MILLIS, millis.get(millis.size() * 99 / 100));
    }

    /** The time from the call that stores a message until the device has it. */
    private double post(int chat) {
        ChatMessage message = ChatMessage.user(UUID.randomUUID().toString(), ChatServer.QUESTION);
        return Timing.millis(() -> {
            history.append("" + chat, "user", List.of(message));
            String id = arrived.poll(Timing.PATIENCE.toSeconds(), SECONDS);
            Assert.state(message.id().equals(id), () -> "A device got " + id);
        });
    }
}
