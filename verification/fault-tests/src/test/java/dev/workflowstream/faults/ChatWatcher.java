package dev.workflowstream.faults;

import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Response;
import dev.workflowstream.faults.WatchChecker.Watch;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** A second device, which follows a chat's events on a thread of its own, and often moves to another node. */
final class ChatWatcher implements AutoCloseable {

    private static final int EVENTS_FOR_EACH_MOVE = 8;

    private final ChatPage page;
    private final Fleet fleet;
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final Set<Integer> statuses = ConcurrentHashMap.newKeySet();
    private final AtomicInteger connections = new AtomicInteger();
    private final Thread thread = new Thread(this::follow, "chat-watcher");
    private volatile SseClient response;
    private volatile boolean closed;
    private String lastId;

    private ChatWatcher(ChatPage page, Fleet fleet) {
        this.page = page;
        this.fleet = fleet;
    }

    static ChatWatcher start(ChatPage page, Fleet fleet) {
        ChatWatcher watcher = new ChatWatcher(page, fleet);
        watcher.thread.setDaemon(true);
        watcher.thread.start();
        return watcher;
    }

    /** What it has been sent so far. */
    Watch soFar() {
        return watch(null);
    }

    /** Waits until it shows what the history has, or has had all the time that this can take. */
    Watch caughtUp() throws InterruptedException {
        Instant end = Instant.now().plus(Waits.PATIENCE);
        while (true) {
            Response history = page.history(fleet.any().url());
            Watch watch = watch(history.status() == 200 ? history.messages() : null);
            if (history.status() == 403
                    || Instant.now().isAfter(end)
                    || (history.status() == 200 && !WatchChecker.isBehind(watch))) {
                return watch;
            }
            Thread.sleep(20);
        }
    }

    private Watch watch(List<Message> history) {
        return new Watch(page, List.copyOf(events), Set.copyOf(statuses), connections.get(), history);
    }

    private void follow() {
        try {
            while (!closed) {
                try (SseClient opened = SseClient.get(page.events(fleet.any().url()), lastId)) {
                    response = opened;
                    statuses.add(opened.status());
                    if (opened.status() == 200 && !closed && readSome(opened)) {
                        continue;
                    }
                } catch (IOException | UncheckedIOException e) {
                    // Its node died, so it resumes as a browser would.
                }
                Thread.sleep(200);
            }
        } catch (InterruptedException e) {
            // It is closed.
        }
    }

    /** Returns false if the node ends the response. */
    private boolean readSome(SseClient opened) throws IOException {
        connections.incrementAndGet();
        for (SseClient.Event event; (event = opened.next()) != null && !"interrupted".equals(event.name()); ) {
            events.add(event.data());
            lastId = event.id();
            if (ThreadLocalRandom.current().nextInt(EVENTS_FOR_EACH_MOVE) == 0) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        thread.interrupt();
        if (response != null) {
            response.close();
        }
    }
}
