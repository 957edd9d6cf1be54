package dev.workflowstream.internal.writing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Tables.Rider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * What a producer adds to its stream's lane. Each of its writes names its producer's id and the index where it belongs, so it
 * is safe to repeat, and the lane repeats it until the database answers. Whatever the database turns out to have lost
 * is sent again. The lane's lock guards it. Any thread may call the public methods, and none blocks.
 */
@SuppressWarnings("ReferenceEquality")
public final class Ownership {
    /** A producer with more than this unstored holds back its source. */
    private static final long MAX_UNSTORED = 512 * 1024;

    /** Packed tokens take half the memory, so a pipe lasts twice as long in an outage before it holds its source back. */
    private static final int MOST_LOOSE_CHUNKS = 1024;

    private static final int SEGMENTS_IN_A_REPAIR = 256;
    private static final CompletableFuture<?> ROOM = CompletableFuture.completedFuture(true);

    private enum State {
        /** It has not been asked to end the stream. */
        OPEN,
        /** Its end is in the lane, behind its chunks. */
        ENDING,
        /** The database has an end. It keeps its chunks a while, in case the database loses them. */
        ENDED,
        /** It sends nothing more. */
        STOPPED
    }

    /** The stream as the producer found it. */
    public final CompletableFuture<StreamInfo> claimed = new CompletableFuture<>();

    /** Why chunks were dropped. From then on the stream cannot be completed. */
    public final CompletableFuture<StreamException> broken = new CompletableFuture<>();

    /** The end that won. It fails if the stream is no longer this producer's. */
    public final CompletableFuture<StreamInfo> ended = new CompletableFuture<>();

    public final String stream;
    private final Lanes lanes;
    private final Command.Append plain;
    private final Pacer.Pace pace;
    private final ProducerMemory.Kept kept;
    private volatile Command.Claim claim;
    private volatile ContentKind kind;
    private volatile long lastHeard;
    private volatile boolean hasRoom = true;
    /** Spares a pipe's next item the search. It may have retired. */
    private @Nullable Lane lastLane;

    private State state = State.OPEN;
    private long unstoredBytes;
    private Map<StreamState, Rider> endRiders = Map.of();

    /** The index after the last chunk that the database has confirmed, or -1 until it has the claim. */
    private long confirmed = -1;

    /** Why it takes no more chunks. */
    private @Nullable StreamException refusal;

    /** Why it has dropped some. */
    private @Nullable StreamException loss;

    /** How the database has ended the stream. */
    private @Nullable StreamInfo end;

    Ownership(Lanes lanes, Command.Claim claim) {
        this.lanes = lanes;
        this.claim = claim;
        stream = claim.stream();
        lastHeard = lanes.now();
        kind = claim.creation().kind();
        plain = Commands.append(stream, Batch.bytes());
        pace = lanes.pacer.new Pace();
        kept = lanes.producerMemory.new Kept();
        kept.addFixed(size(claim.rider()));
    }

    /** Sends the claim. */
    public void start() {
        lanes.change(stream, lane -> lane.add(write(claim)));
    }

    public Command.Claim claim() {
        return claim;
    }

    /** The stream's kind, or until it is claimed the kind that it would be created with. */
    public ContentKind kind() {
        return kind;
    }

    /** When the database last took one of its writes, by {@link System#nanoTime()}. */
    public long lastHeard() {
        return lastHeard;
    }

    public boolean hasRoom() {
        return hasRoom;
    }

    /**
     * Adds a pipe's chunks. The result completes when the pipe may add more, and fails if it never may.
     *
     * @param growing see {@link Rider.Carrier#gather}
     */
    public CompletableFuture<?> gather(
            List<byte[]> chunks, ContentKind checkedFor, @Nullable Supplier<byte[]> growing) {
        return lanes.with(stream, lastLane, lane -> {
            lastLane = lane;
            if (refusal != null) {
                return CompletableFuture.failedFuture(refusal);
            }
            Write last = lane.writes().peekLast();
            if (last != null && last.owner == this && last.gathering && last.given == checkedFor) {
                count(last.settle() + last.gather(chunks));
            } else {
                last = write(plain, chunks, checkedFor);
                last.gathering = true;
                last.due = pace.due(last.calledAt);
                lane.add(last);
            }
            last.growing = growing;
            if (last.chunks.size() >= MOST_LOOSE_CHUNKS && confirmed >= 0 && checkedFor == kind) {
                count(last.settle() + last.pack());
            }
            if (!hasRoom || !last.gathering || last.weight >= MAX_UNSTORED / 2) {
                last.due = last.calledAt; // Waiting for more would gain nothing.
            }
            return hasRoom ? ROOM : last.outcome;
        });
    }

    /** Adds an append, whose chunks have been checked for the stream's kind. */
    public Write add(Command.Append command, List<byte[]> chunks) {
        return lanes.with(stream, lane -> {
            Write write = write(command, chunks, kind);
            if (refusal == null) {
                lane.add(write);
            } else {
                write.outcome.completeExceptionally(refusal);
            }
            return write;
        });
    }

    /** Ends the stream behind its chunks, unless another end was asked for first. */
    public void end(StreamState wanted, @Nullable String reason) {
        lanes.change(stream, lane -> end(lane, Commands.end(stream, wanted, reason)));
    }

    /** See {@link Rider.Carrier#endWith}. */
    public void endWith(StreamState wanted, Rider rider) {
        lanes.change(stream, lane -> {
            endRiders = Map.of(wanted, rider);
            kept.addFixed(size(rider));
        });
    }

    /** Gives the stream up behind its chunks, to be handed over or else to fail. */
    public void abandon(String reason) {
        lanes.change(stream, lane -> end(lane, new Command.Abandon(stream, reason, claim.producerId(), null)));
    }

    /** Asks the database how the stream stands, and mends it if it can. */
    public void check() {
        lanes.change(stream, this::check);
    }

    /** Takes no more chunks, and still stores those that it has. */
    public void refuseMore(StreamException error) {
        lanes.change(stream, lane -> lose(lane, error));
    }

    /** Drops a write that its caller cannot wait for any longer, and those behind it, unless it is settled. */
    public void withdraw(Write write, String why) {
        lanes.change(stream, lane -> breakOff(lane, each -> each == write ? write.cutShort(why, lanes.cause()) : null));
    }

    /** Stops because its caller cannot wait for the claim any longer, unless the database has just taken that. */
    public void withdrawClaim(String why) {
        lanes.change(stream, lane -> {
            if (confirmed < 0) {
                stop(lane, write -> write.cutShort(why, lanes.cause()));
            }
        });
    }

    /** Sends nothing more, and lets go of its memory. Unless the stream has ended, its lease will run out. */
    public void stop(String why) {
        lanes.change(stream, lane -> stop(lane, write -> write.cutShort(why, lanes.cause())));
    }

    /** Stops if the stream has ended, unless it is being checked or repaired. Returns whether it is stopped. */
    public boolean retire() {
        return lanes.with(stream, lane -> {
            if (state == State.ENDED && unstoredBytes == 0) {
                state = State.STOPPED;
                kept.release();
            }
            return state == State.STOPPED;
        });
    }

    /** Lets go of the kept chunks that are over its share. */
    public void trim() {
        lanes.change(stream, lane -> kept.trim());
    }

    // What its lane asks and tells it.

    /** The first attempt gets a third of the time, which leaves room to leave a silent connection for another. */
    Shipment shipment(Lane lane, List<Write> writes, long bytes) {
        Write first = writes.get(0);
        long deadline = lanes.now() + lanes.settings.getDeadlines().getAppend().toNanos() / (first.repeat ? 1 : 3);
        Command command = first.command instanceof Command.Claim ? claim : first.command;
        List<Segment> repacked = List.of();
        if (command instanceof Command.Append append) {
            command = append.by(claim.producerId(), confirmed);
        } else if (command instanceof Command.End wanted) {
            StreamException hole = wanted.state() == StreamState.COMPLETED ? loss : null;
            Rider rider = loss == null ? endRiders.get(wanted.state()) : null;
            command = hole == null
                    ? new Command.End(stream, wanted.state(), wanted.reason(), claim.producerId(), confirmed, rider)
                    : new Command.End(
                            stream, StreamState.FAILED, Commands.reason(hole), claim.producerId(), confirmed, null);
            // A short answer is still in memory at its end, so it is compacted then, without being read back.
            repacked = lanes.settings.getCompaction().isEnabled() ? kept.repack(confirmed) : repacked;
        }
        return new Shipment(lane, writes, bytes + size(command.rider()), deadline, command, repacked);
    }

    void stored(Lane lane, WriteStore.Entry entry, Outcome outcome) {
        lastHeard = lanes.now();
        StreamInfo info = outcome.info();
        if (entry.command() instanceof Command.Append && outcome.nextIndex() > confirmed) {
            confirmed += Segment.count(entry.segments());
            kept.add(entry.segments());
        }
        if (state == State.STOPPED) {
            return;
        } else if (info != null && info.state() != StreamState.OPEN) {
            finish(lane, info);
        } else if (entry.command() instanceof Command.Claim) {
            claimed(lane, outcome);
        } else if (entry.command() instanceof Command.Abandon) {
            String why = "this producer has given it up, to be handed over";
            stop(lane, write -> new StreamUnavailableException(stream, why, null));
        }
    }

    void refused(Lane lane, Shipment shipment, StreamException error) {
        StreamConflictException conflict = error instanceof StreamConflictException each ? each : null;
        boolean disowned = error instanceof StreamNotFoundException
                || (conflict != null && conflict.conflict() == Conflict.PRODUCER);
        if (shipment.command instanceof Command.Claim
                || (conflict != null ? !disowned : error instanceof StreamEndedException)) {
            shipment.writes.forEach(write -> write.inDoubt = false); // The database has looked, and does not have them.
        }
        if (state == State.STOPPED) {
            return;
        } else if (error instanceof StreamEndedException over && confirmed >= 0) {
            finish(lane, over.info());
        } else if (disowned && !(shipment.command instanceof Command.Claim)) {
            check(lane); // It was deleted or taken over, unless the database has lost the claim.
        } else if (conflict != null && conflict.conflict() == Conflict.INDEX && conflict.expected() < confirmed) {
            repair(lane, conflict.expected());
        } else if (shipment.command instanceof Command.Append) {
            breakOff(lane, write -> error);
        } else {
            stop(lane, write -> error);
        }
    }

    /** Drops the first append that has an error, and every append behind it. */
    void breakOff(Lane lane, Function<Write, @Nullable StreamException> errors) {
        List<StreamException> first = new ArrayList<>(1);
        lane.fail(write -> {
            boolean own = write.owner == this && write.command instanceof Command.Append;
            StreamException error = !own ? null : first.isEmpty() ? errors.apply(write) : first.get(0);
            if (error != null && first.isEmpty()) {
                first.add(error);
                lose(lane, write.truthful(error));
            }
            return error;
        });
    }

    void outlasted(Lane lane) {
        Duration outage = lanes.settings.getDeadlines().getOutage();
        String why = "the database took no write within " + Deadline.property("outage", outage);
        stop(lane, write -> write.cutShort(why, lanes.cause()));
    }

    void count(long change) {
        unstoredBytes += change;
        hasRoom = lanes.producerMemory.addUnstored(change) && unstoredBytes <= MAX_UNSTORED;
    }

    private void claimed(Lane lane, Outcome outcome) {
        if (confirmed < 0) {
            confirmed = outcome.nextIndex();
            kind = outcome.requireInfo().kind();
            claim = claim.of(new Command.Claim.Succession(outcome.streamId(), outcome.displaced(), confirmed));
            lane.tell(() -> claimed.complete(outcome.requireInfo()));
        } else if (state == State.ENDED) { // The database has lost the end.
            state = State.OPEN;
            end(lane, Commands.end(stream, requireNonNull(end).state(), end.reason()));
        }
        if (outcome.nextIndex() < confirmed) {
            repair(lane, outcome.nextIndex());
        }
    }

    /** The database has only the chunks before this index. */
    private void repair(Lane lane, long tail) {
        List<Segment> lost = kept.takeLast(confirmed - tail);
        confirmed = tail;
        if (lost != null) {
            for (int to = lost.size(); to > 0; to -= SEGMENTS_IN_A_REPAIR) {
                lane.addFirst(write(plain).repairing(lost.subList(Math.max(0, to - SEGMENTS_IN_A_REPAIR), to)));
            }
            return;
        }
        StreamException error = new StreamException(
                stream,
                "the database has lost its chunks from index " + tail + " on, and its producer no longer has them all",
                null);
        LogFactory.getLog(Ownership.class).warn(error.getMessage());
        kept.release();
        breakOff(lane, write -> error);
        lose(lane, error);
        end(lane, Commands.end(stream, StreamState.FAILED, Commands.reason(error)));
    }

    private void check(Lane lane) {
        if (state != State.STOPPED && confirmed >= 0) {
            Write first = lane.writes().peekFirst();
            if (first == null || first.out || first.owner != this || !(first.command instanceof Command.Claim)) {
                lane.addFirst(write(claim));
            }
        }
    }

    private void end(Lane lane, Command command) {
        if (state == State.OPEN) {
            state = State.ENDING;
            refusal = refusal != null ? refusal : new StreamException(stream, "this producer has ended it", null);
            Write write = write(command);
            write.due = lane.writes().isEmpty() ? write.calledAt : lanes.pacer.endDue(write.calledAt);
            lane.add(write);
        }
    }

    private void lose(Lane lane, StreamException error) {
        refusal = refusal == null ? error : refusal;
        loss = loss == null ? error : loss;
        lane.tell(() -> broken.complete(error));
    }

    private void finish(Lane lane, StreamInfo info) {
        StreamException over = new StreamEndedException(info);
        state = State.ENDED;
        end = info;
        refusal = loss == null ? over : refusal;
        lane.tell(() -> ended.complete(info));
        lane.fail(write -> write.owner == this && !isCheck(write) ? over : null);
    }

    /** A check that was asked for while the end was out may be about a failover that has lost that end. */
    private static boolean isCheck(Write write) {
        return write.command instanceof Command.Claim && !write.repeat;
    }

    /** The producer itself gets the error of a write that may be stored, if it has one. */
    private void stop(Lane lane, Function<Write, StreamException> errors) {
        Write unsent = write(claim);
        Write telling = lane.writes().stream()
                .filter(write -> write.owner == this && write.mayBeStored())
                .findFirst()
                .orElse(unsent);
        StreamException cause = errors.apply(telling);
        StreamException error = telling.command instanceof Command.Append ? cause : telling.truthful(cause);
        refusal = loss == null && end == null ? errors.apply(unsent) : refusal;
        state = State.STOPPED;
        kept.release();
        if (confirmed < 0) {
            lane.tell(() -> claimed.completeExceptionally(error));
        }
        if (end == null) {
            lane.tell(() -> ended.completeExceptionally(error));
        }
        lane.fail(write -> write.owner == this ? errors.apply(write) : null);
    }

    private static long size(@Nullable Rider rider) {
        return rider == null ? 0 : rider.argument().length();
    }

    private Write write(Command command) {
        return write(command, List.of(), kind);
    }

    /** Even with no time for an outage, a write gets as long as its first attempt. */
    private Write write(Command command, List<byte[]> chunks, ContentKind checkedFor) {
        long now = lanes.now();
        long patience = Math.max(
                lanes.settings.getDeadlines().getOutage().toNanos(),
                lanes.settings.getDeadlines().getAppend().toNanos() / 3);
        Write write = new Write(command, chunks, checkedFor, now, now + patience);
        write.owner = this;
        return write;
    }
}
