package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.Clients.Reply;
import dev.workflowstream.faults.WriteRoutes.Answer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;

/** The life of one stream that several writers share, with readers that start anywhere and at any time. */
final class Workload {

    private static final List<String> ROUTES = List.of("plain", "transaction", "at", "async");
    private static final List<StreamState> ENDS =
            List.of(StreamState.COMPLETED, StreamState.COMPLETED, StreamState.FAILED, StreamState.CANCELLED);

    private final Clients clients;
    private final History history;

    /** Null until it is asked for. */
    private volatile StreamState end;

    Workload(Clients clients, History history) {
        this.clients = clients;
        this.history = history;
    }

    void run(SplittableRandom random) throws Exception {
        int length = random.nextInt(2000, 20_000);
        List<Clients.Reader> readers = new ArrayList<>(List.of(follow(random, 0)));
        // Among other writers, one that names its index seldom wins, so some streams have only that kind.
        List<Future<?>> writers = new ArrayList<>();
        for (String route : random.nextInt(4) == 0 ? List.of("at", "at") : ROUTES) {
            SplittableRandom own = random.split();
            writers.add(clients.threads.submit(() -> write(route, own)));
        }
        for (int joinAt : random.ints(2, 1, length).sorted().toArray()) {
            awaitChunks(joinAt, writers);
            readers.add(follow(random, random.nextBoolean() ? random.nextInt(length + 200) : -random.nextInt(1, 2000)));
        }
        awaitChunks(length, writers);
        end = ENDS.get(random.nextInt(ENDS.size()));
        while (!clients.end(history, end)) { // It races the writers.
            Thread.sleep(20);
        }
        for (Future<?> writer : writers) {
            writer.get();
        }
        readers.add(follow(random, random.nextInt(-length, length)));
        for (Clients.Reader reader : readers) {
            reader.finish();
        }
    }

    boolean isEnding() {
        return end != null;
    }

    /** For an end that a failover has lost. It writes first, since the whole stream may be lost too. */
    Void endAgain() throws InterruptedException {
        do {
            Thread.sleep(20);
            long chunk = clients.newChunks(1);
            Instant began = Instant.now();
            history.add(clients.write("plain", history, chunk, 1, "").get(0).of(began, chunk, 1));
        } while (!clients.end(history, end));
        return null;
    }

    private Clients.Reader follow(SplittableRandom random, long startIndex) {
        return clients.follow(history, Clients.FORMS.get(random.nextInt(Clients.FORMS.size())), startIndex);
    }

    private void awaitChunks(int count, List<Future<?>> writers) throws Exception {
        while (history.knownChunks.get() < count) {
            for (Future<?> writer : writers) {
                if (writer.isDone()) {
                    writer.get();
                }
            }
            Thread.sleep(10);
        }
    }

    /**
     * It writes in bursts, which leaves a restarting node some CPU. Its last write starts after the end was
     * acknowledged.
     */
    private Void write(String route, SplittableRandom random) throws InterruptedException {
        for (boolean last = false; !last; Thread.sleep(random.nextInt(4) == 0 ? random.nextInt(600) : 0)) {
            last = history.acknowledgedEnd != null;
            int count = random.nextInt(4) == 0 ? 1 : random.nextInt(2, route.equals("async") ? 30 : 500);
            long first = clients.newChunks(count);
            Instant began = Instant.now();
            if (route.equals("at")) {
                history.add(writeAtIndex(began, first, count).of(began, first, count));
                continue;
            }
            List<Reply> replies = clients.write(route, history, first, count, "?commit=" + (random.nextInt(6) > 0));
            for (int i = 0; i < replies.size(); i++) {
                history.add(replies.get(i).of(began, first + i, count / replies.size()));
            }
        }
        return null;
    }

    /** Repeats the write on any node until it is stored or never can be, so its outcome is always known. */
    private Reply writeAtIndex(Instant began, long first, int count) throws InterruptedException {
        String index = "?index=" + history.knownChunks.get();
        while (true) {
            Reply reply = clients.write("at", history, first, count, index).get(0);
            if (reply.answer() == Answer.CONFLICT) {
                history.know(began, reply.index());
            }
            if (reply.answer() != Answer.UNKNOWN && reply.answer() != Answer.REFUSED) {
                return reply;
            }
            if (reply.answer() == Answer.UNKNOWN) {
                history.repeated.add(first);
            }
            Thread.sleep(20);
        }
    }
}
