package dev.workflowstream.internal.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.spi.Measurements;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Lanes with a clock that the test moves. The test takes the committer's place, so a race is the order of two calls. */
abstract class LaneBench {
    static final long ID = 7;
    static final long MILLI = 1_000_000;
    static final long SECOND = 1000 * MILLI;

    final StreamException refused = new StreamException("s", "refused", null);
    final StreamSettings settings = new StreamSettings();
    final List<Long> wakeUps = new ArrayList<>();
    long now;
    final Lanes lanes = new Lanes(settings, Measurements.NONE, () -> now, wakeUps::add);

    /** The turns that are due. */
    List<Shipment> take() {
        return lanes.takeDue().stream().map(Lane::next).filter(Objects::nonNull).toList();
    }

    /** Stores every turn that is due, and returns their writes. */
    List<List<Write>> commit() {
        List<Shipment> turns = take();
        turns.forEach(turn -> turn.lane.stored(turn, Outcome.appended(ID, 1, 100)));
        return turns.stream().map(turn -> turn.writes).toList();
    }

    Write async(String stream) {
        return plain(stream, Batch.text("x"), true);
    }

    Write blocking(String stream) {
        return plain(stream, Batch.text("x"), false);
    }

    Write plain(String stream, Batch batch, boolean async) {
        return plain(Commands.append(stream, batch), chunks(batch), async);
    }

    /** A plain write that has a second. */
    Write plain(Command command, List<byte[]> chunks, boolean async) {
        Write write = new Write(command, chunks, ContentKind.TEXT, now, now + SECOND);
        write.async = async;
        lanes.add(write, null);
        return write;
    }

    static List<byte[]> chunks(Batch texts) {
        return new ArrayList<>(texts.values().stream()
                .map(text -> ((String) text).getBytes(UTF_8))
                .toList());
    }

    static Throwable error(Write write) {
        return error(write.outcome);
    }

    static Throwable error(CompletableFuture<?> result) {
        return result.handle((value, error) -> error).getNow(null);
    }
}
