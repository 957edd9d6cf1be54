package dev.workflowstream.benchmarks.load;

import dev.workflowstream.benchmarks.harness.Timing;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;

/** All clients of one load, on one thread. That thread and the rig take turns under this object's lock. */
final class Crowd implements AutoCloseable {

    /** New clients begin over this time, which is that of an answer of 300 tokens. */
    static final Duration RAMP = Duration.ofSeconds(6);

    private record Later(long time, Client client) {}

    final Setup setup;
    final List<Integer> ports;
    final Selector selector = Selector.open();
    final SplittableRandom random = new SplittableRandom(1);

    /** In each answer of the clients that come from now on. */
    private int tokens;

    private final List<Client> clients = new ArrayList<>();
    private final Queue<Later> later = new PriorityQueue<>(Comparator.comparingLong(Later::time));
    private final Histogram delays = new Histogram(3);
    private final CompletableFuture<Void> loop;
    private int made;
    private long since = System.nanoTime();
    private int answers;
    private int refused;
    private int failed;
    private int running;
    private String failure = "";

    Crowd(Setup setup, List<Integer> ports) throws IOException {
        this.setup = setup;
        this.ports = ports;
        tokens = setup.tokens();
        loop = Timing.start(this::run);
    }

    /** Clients that are too many leave when their answers end. */
    synchronized void resize(int size, Duration ramp) {
        while (clients.size() > size) {
            clients.remove(clients.size() - 1).leave();
        }
        long now = System.nanoTime();
        for (int added = 0, missing = size - clients.size(); added < missing; added++) {
            Client client = new Client(this, made++, tokens);
            clients.add(client);
            later.add(new Later(now + ramp.toNanos() * added / missing, client));
        }
    }

    /** Ends the window that began with the last call. */
    synchronized Window window() {
        loop.getNow(null);
        long now = System.nanoTime();
        Window window = new Window(
                (now - since) / 1e9,
                delays.getTotalCount(),
                delays.getValueAtPercentile(50) / 1e3,
                delays.getValueAtPercentile(99) / 1e3,
                answers,
                refused,
                failed,
                failure);
        since = now;
        delays.reset();
        answers = refused = failed = 0;
        failure = "";
        return window;
    }

    @Override
    public synchronized void close() throws IOException {
        if (selector.isOpen()) {
            selector.keys().forEach(key -> ((Connection) key.attachment()).close());
            selector.close();
        }
    }

    synchronized void askFor(int count) {
        tokens = count;
    }

    synchronized int running() {
        return running;
    }

    void asked() {
        running++;
    }

    void arrived(long delayNanos) {
        delays.recordValue(delayNanos / 1000);
    }

    void answered() {
        running--;
        answers++;
    }

    void refused(Client client, int seconds) {
        refused++;
        retry(client, seconds);
    }

    void failed(Client client, String why) {
        failure = failed++ == 0 ? why : failure;
        retry(client, 1);
    }

    private void retry(Client client, int seconds) {
        running--;
        later.add(new Later(System.nanoTime() + Duration.ofSeconds(seconds).toNanos(), client));
    }

    /** It looks every 2 ms and never waits on a socket, so that no server pays for waking it. */
    private void run() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocate(16 * 1024);
        while (true) {
            synchronized (this) {
                if (!selector.isOpen()) {
                    return;
                }
                while (selector.selectNow(key -> ((Connection) key.attachment()).ready(key, buffer)) > 1000) {
                    // One call takes only so many sockets.
                }
                while (!later.isEmpty() && later.element().time <= System.nanoTime()) {
                    later.remove().client.ask();
                }
            }
            Thread.sleep(2);
        }
    }
}
