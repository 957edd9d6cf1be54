package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.WriteRoutes.Answer;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Writers and readers outside the nodes, so that what they were told survives any node. Any thread may call. */
final class Clients implements AutoCloseable {

    static final List<String> FORMS = List.of("sse", "cursor", "flux");

    static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Runnable::run)
            .build();

    record Reply(Answer answer, long index) {

        static final Reply NONE = new Reply(Answer.UNKNOWN, 0);

        static Reply parse(String line) {
            String[] words = line.split(" ", -1);
            return new Reply(Answer.valueOf(words[0]), Long.parseLong(words[1]));
        }

        History.Write of(Instant began, long first, int count) {
            History.Outcome outcome = switch (answer) {
                case STORED -> History.Outcome.ACKNOWLEDGED;
                case UNKNOWN -> History.Outcome.UNKNOWN;
                case CONFLICT, ENDED, REFUSED -> History.Outcome.REFUSED;
            };
            return new History.Write(began, first, count, outcome, index);
        }
    }

    final ExecutorService threads = Executors.newCachedThreadPool();
    final AtomicLong reconnects = new AtomicLong();
    private final AtomicLong numbers = new AtomicLong();
    private final Supplier<String> anyNode;

    /** {@code anyNode} gives the URL for each request that names none. */
    Clients(Supplier<String> anyNode) {
        this.anyNode = anyNode;
    }

    /** The first of some chunk numbers that nobody has used. */
    long newChunks(int count) {
        return numbers.getAndAdd(count);
    }

    /** Sends one request to {@link WriteRoutes}. Replies that did not arrive count as unknown. */
    List<Reply> write(String route, History history, long first, int count, String query) throws InterruptedException {
        List<Reply> replies = new ArrayList<>();
        post(anyNode.get() + path(route, history, first, count) + query, line -> replies.add(Reply.parse(line)));
        int expected = route.equals("async") ? count : 1;
        return replies.size() == expected ? replies : Collections.nCopies(expected, Reply.NONE);
    }

    /** An answer of chunks that nobody has used. */
    History newAnswer(AnswerRoutes.Kind kind, int count) {
        return new History(new History.Source(kind, newChunks(count), count));
    }

    /** Has a node produce an answer. Only a blocking producer is waited for. */
    Void produce(String node, History history, int pauseMillis) throws InterruptedException {
        Instant began = Instant.now();
        post(node + "/answer/" + history.stream + "?pauseMillis=" + pauseMillis, line -> {
            if (history.claimed) {
                history.add(Reply.parse(line).of(began, history.source.first() + history.writes.size(), 1));
            }
            history.claimed = true;
        });
        return null;
    }

    /** Asks once, and returns whether the stream has ended. */
    boolean end(History history, StreamState state) throws InterruptedException {
        List<String> told = new ArrayList<>();
        post(anyNode.get() + "/end/" + history.stream + "/" + state, told::add);
        told.forEach(line -> history.acknowledgedEnd = line);
        return !told.isEmpty();
    }

    /** Starts a reader that resumes on any node until it is told of an end. */
    Reader follow(History history, String form, long startIndex) {
        return new Reader(history, form, startIndex);
    }

    final class Reader {

        private final History history;
        private final String form;
        private final List<History.Delivery> deliveries = Collections.synchronizedList(new ArrayList<>());
        private final Future<String> end;
        private volatile Instant began = Instant.now();
        private volatile long startIndex;
        private volatile long knownChunks;
        private volatile String lastId;
        private long nextIndex;
        private boolean lastIdIsOfAChunk;

        private Reader(History history, String form, long startIndex) {
            this.history = history;
            this.form = form;
            this.startIndex = startIndex;
            this.knownChunks = history.knownChunks.get();
            this.end = threads.submit(this::read);
        }

        int delivered() {
            return deliveries.size();
        }

        boolean hasStopped() {
            return end.isDone();
        }

        /** For a stream that will never exist: one that has not found it would ask for ever. */
        void finishIfItFoundTheStream() throws InterruptedException, ExecutionException {
            if (lastId == null && !end.isDone()) {
                end.cancel(true);
            } else {
                finish();
            }
        }

        /** Adds it to the history, whether or not it stops in time. */
        void finish() throws InterruptedException, ExecutionException {
            try {
                note(end.get(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS));
            } catch (TimeoutException e) {
                end.cancel(true);
                note("a stall after " + lastId);
            }
        }

        private void note(String how) {
            history.reads.add(new History.Read(began, form, startIndex, knownChunks, List.copyOf(deliveries), how));
        }

        private String read() throws InterruptedException {
            while (true) {
                String url = anyNode.get() + "/" + form + "/" + history.stream + "?startIndex=" + startIndex;
                try (SseClient client = SseClient.get(url, lastId)) {
                    if (client.status() == 410) {
                        return History.Read.GONE;
                    }
                    if (client.status() != 200 && (client.status() != 404 || lastId != null)) {
                        return "status " + client.status() + " " + client.text();
                    }
                    for (SseClient.Event event; (event = client.next()) != null; ) {
                        if ("end".equals(event.name())) {
                            return event.data().replaceAll("^\\{\"state\":\"|\"}$", "");
                        }
                        record(event);
                    }
                } catch (IOException | UncheckedIOException e) {
                    // Its node died, so it resumes as a browser would.
                }
                if (lastId != null) {
                    reconnects.incrementAndGet();
                }
                if (form.equals("flux") && lastIdIsOfAChunk) {
                    continueWithoutAnEra();
                }
                Thread.sleep(50);
            }
        }

        /** A Flux gives its position only with an error. One made from a chunk is not promised to notice a failover. */
        private void continueWithoutAnEra() {
            note(History.Read.CONTINUED);
            deliveries.clear();
            began = Instant.now();
            startIndex = nextIndex;
            lastIdIsOfAChunk = false;
        }

        private void record(SseClient.Event event) {
            if (event.id() == null) {
                return;
            }
            lastId = event.id();
            lastIdIsOfAChunk = event.name() == null;
            if (lastIdIsOfAChunk) {
                deliveries.add(new History.Delivery(
                        nextIndex++,
                        Chunks.number(event.data().substring(1, event.data().length() - 1))));
            } else {
                nextIndex = JsonMapper.shared()
                        .readTree(event.data())
                        .required("startIndex")
                        .longValue();
            }
        }
    }

    private static String path(String route, History history, long first, int count) {
        return "/" + route + "/" + history.stream + "/" + first + "/" + count;
    }

    /** Passes on the lines that arrive before the response ends or its node dies. */
    static void post(String url, Consumer<String> lines) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .timeout(Waits.PATIENCE)
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        try {
            HttpResponse<Stream<String>> response = HTTP.send(request, HttpResponse.BodyHandlers.ofLines());
            try (Stream<String> body = response.body()) {
                if (response.statusCode() != 200) {
                    throw new IllegalStateException(url + " answered " + response.statusCode() + body.toList());
                }
                body.forEach(lines);
            }
        } catch (HttpTimeoutException e) {
            throw new IllegalStateException(url + " outlasted every deadline", e);
        } catch (IOException | UncheckedIOException e) {
            // The caller sees that lines are missing.
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
