package dev.workflowstream.protocol;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.StreamSettings;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.springframework.http.HttpStatus;

/**
 * Keeps the large bodies that are in memory at once within {@code memory.appends}, or one larger body. Small ones never
 * wait, since the server's threads bound them. Any thread may call.
 */
final class Uploads {

    static final int SMALL = 16 * 1024;

    private final int maxBody;
    private final Duration patience;
    private final Semaphore room;

    Uploads(StreamSettings settings, int maxBody) {
        this.maxBody = maxBody;
        this.patience = settings.getDeadlines().getAppend();
        this.room = new Semaphore(
                (int) Math.max(
                        maxBody,
                        Math.min(
                                Integer.MAX_VALUE,
                                settings.getMemory().getAppends().toBytes())),
                true);
    }

    int maxBody() {
        return maxBody;
    }

    void reserve(int bytes) {
        try {
            if (room.tryAcquire(bytes, patience.toMillis(), MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "Too many large bodies are being stored. Try again.");
    }

    void release(int bytes) {
        room.release(bytes);
    }
}
