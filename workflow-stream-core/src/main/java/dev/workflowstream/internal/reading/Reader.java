package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.ChunkPage;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.RunCursor;
import dev.workflowstream.RunEvent;
import dev.workflowstream.RunFeed;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Page;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.RunStore;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.support.Names;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.spi.PageSlots;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** The {@link StreamReader} of a node. Any thread may call. */
public final class Reader implements StreamReader {

    private static final int MAX_LISTED = 1000;

    private final Context context;
    private final ReadStore store;
    private final Queries queries;
    private final PageFetcher pages;
    private final FollowerMemory memory;
    private final TailRegistry tails;
    private final RunWatcher runs;
    private final Set<Follower> followers = ConcurrentHashMap.newKeySet();
    private final Consumer<Follower> onRelease = this::forget;
    private volatile boolean following = true;

    public Reader(Context context, ReadStore store, RunStore runStore) {
        this.context = context;
        this.store = store;
        this.queries = new Queries(context);
        this.pages = new PageFetcher(context, store, queries);
        this.memory = new FollowerMemory(context.settings().getMemory().getFollowers());
        this.tails = new TailFetcher(context, store, queries, memory).tails();
        this.runs = new RunWatcher(runStore, queries);
    }

    @Override
    public Optional<StreamInfo> info(String stream) {
        return pages.get(ReadStore.Range.forwards(Names.stream(stream), 0, 0, 0))
                .map(page -> page.head().info());
    }

    @Override
    public List<StreamInfo> list(String run, long beforeId, int limit) {
        return listed(Names.run(run), beforeId, limit);
    }

    /** Like {@link #list}, across all runs. */
    public List<StreamInfo> listAll(long beforeId, int limit) {
        return listed(null, beforeId, limit);
    }

    private List<StreamInfo> listed(@Nullable String run, long beforeId, int limit) {
        String name = run == null ? "*" : run;
        if (limit < 1 || limit > MAX_LISTED) {
            throw new InvalidStreamInputException(name, "a listing's limit is 1 to " + MAX_LISTED + ", not " + limit);
        }
        return queries.call(StreamPosition.start(name, 0), connection -> store.list(connection, run, beforeId, limit));
    }

    @Override
    public ChunkPage page(String stream, long startIndex, int maxChunks) {
        if (maxChunks < 1) {
            throw new InvalidStreamInputException(Names.stream(stream), "maxChunks is at least 1, not " + maxChunks);
        }
        int count = Math.min(maxChunks, context.settings().getPageSize());
        long bytesLeft = context.settings().getPageBytes().toBytes();
        Page page = pages.get(ReadStore.Range.forwards(Names.stream(stream), startIndex, count, bytesLeft))
                .orElseThrow(() -> new StreamNotFoundException(stream));
        StreamFeed.requireKept(
                StreamPosition.start(stream, startIndex), page.head().info());
        List<Chunk> chunks = new ArrayList<>();
        for (long index = page.start(); page.holds(index) && chunks.size() < count; index++) {
            Chunk chunk = page.chunk(index, context.mapper());
            bytesLeft -= chunk.size();
            if (bytesLeft < 0 && !chunks.isEmpty()) {
                break;
            }
            chunks.add(chunk);
        }
        return new ChunkPage(page.head().info(), Collections.unmodifiableList(chunks), page.start() + chunks.size());
    }

    @Override
    public ChunkCursor read(String stream, long startIndex) {
        return history(stream, startIndex, false);
    }

    @Override
    public ChunkCursor readBackwards(String stream, long startIndex) {
        return history(stream, startIndex, true);
    }

    private ChunkCursor history(String stream, long startIndex, boolean backwards) {
        BooleanSupplier joined = context.transaction()::isOpen;
        return new StreamCursor(
                new HistoryFeed(context, queries, pages, StreamPosition.start(stream, startIndex), backwards, joined));
    }

    @Override
    public ChunkCursor follow(StreamPosition position) {
        return new StreamCursor(follower(position, Follower.Use.CALLER));
    }

    @Override
    public InputStream inputStream(StreamPosition position) {
        return new FeedInputStream(follower(position, Follower.Use.CALLER));
    }

    @Override
    public Flux<Chunk> followFlux(StreamPosition position) {
        Names.stream(position.stream());
        return FeedFlux.of(() -> follower(position, Follower.Use.CALLER));
    }

    @Override
    public ChunkFeed feed(StreamPosition position) {
        return follower(position, Follower.Use.TRANSPORT);
    }

    @Override
    public RunCursor followRun(String run, @Nullable String position) {
        return new RunEventCursor(runFollower(RunPosition.parse(Names.run(run), position)));
    }

    @Override
    public Flux<RunEvent> followRunFlux(String run, @Nullable String position) {
        RunPosition start = RunPosition.parse(Names.run(run), position);
        return FeedFlux.of(() -> runFollower(start));
    }

    @Override
    public RunFeed runFeed(String run, @Nullable String position) {
        return runFollower(RunPosition.parse(Names.run(run), position));
    }

    private RunFollower runFollower(RunPosition start) {
        RunFollower follower = new RunFollower(
                start,
                runs,
                queries,
                pages,
                memory,
                context.threads().callbacks(),
                (position, share, lock) -> follower(position, share, Follower.Use.RUN, lock));
        runs.add(follower);
        if (!following) {
            releaseRun(follower);
        }
        return follower;
    }

    private Follower follower(StreamPosition position, Follower.Use use) {
        return follower(position, pages, use, new ReentrantLock());
    }

    private Follower follower(StreamPosition position, Pager.Source source, Follower.Use use, ReentrantLock lock) {
        Follower follower = new Follower(context, queries, pages, source, tails, onRelease, position, use, lock);
        memory.add(FollowerMemory.of(use));
        followers.add(follower);
        if (!following) {
            release(follower);
        }
        return follower;
    }

    private void forget(Follower follower) {
        if (followers.remove(follower)) {
            memory.add(-FollowerMemory.of(follower.use));
        }
    }

    /** Has the followers of the streams or runs in a bucket look again. */
    public void hint(int key) {
        if (key < Hints.BUCKETS) {
            tails.hint(key);
        } else {
            runs.hint(key);
        }
    }

    /** Tells a run's followers that this node may have created a stream in it. */
    public void created(String run) {
        runs.created(run);
    }

    /** Has every follower look again. */
    public void poll() {
        tails.hintAll();
        runs.hintAll();
    }

    /** Passes on what this node has committed. */
    public void committed(Command command, Outcome outcome, List<Segment> segments) {
        boolean byProducer = command instanceof Command.Append append && append.producerId() != Command.NO_PRODUCER;
        tails.committed(
                command.stream(), outcome, command instanceof Command.Append ? segments : List.of(), byProducer);
        if (command instanceof Command.Claim) {
            tails.claimed(outcome.requireInfo());
        }
    }

    public void allowFollowers() {
        following = true;
    }

    /**
     * Gives followers an error that they can resume from. Spared are those of these streams, and those of a transport
     * whose stream has a producer anywhere: a transport knows best whether its clients can resume.
     */
    public void sendFollowersAway(Set<String> spared) {
        runs.followers().forEach(Reader::releaseRun);
        followers.stream()
                .filter(follower -> !follower.servesAnAnswer() && !spared.contains(follower.stream))
                .forEach(Reader::release);
    }

    /** The same for every follower, and for new ones until {@link #allowFollowers()}. */
    public void sendAllFollowersAway() {
        following = false;
        runs.followers().forEach(Reader::releaseRun);
        followers.forEach(Reader::release);
    }

    private static void release(Follower follower) {
        follower.stop(Queries::shuttingDown);
    }

    private static void releaseRun(RunFollower follower) {
        var unused = follower.fail(Queries.shuttingDown(follower.whole()));
    }

    public void close() {
        sendAllFollowersAway();
        queries.close();
    }

    /** The open followers, by stream. */
    public Map<String, Long> followersByStream() {
        return followers.stream().collect(Collectors.groupingBy(follower -> follower.stream, Collectors.counting()));
    }

    public int followers() {
        return followers.size();
    }

    /** How many chunks the slowest follower is behind. */
    public long largestLag() {
        return followers.stream().mapToLong(Follower::lag).max().orElse(0);
    }

    public int tails() {
        return tails.count();
    }

    public long tailBytes() {
        return tails.bytesHeld();
    }

    public long followerBytes() {
        return memory.used();
    }

    public PageSlots pageSlots() {
        return pages.slots();
    }

    public long pageBytes() {
        return pages.bytesHeld();
    }
}
