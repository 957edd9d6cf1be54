package dev.workflowstream.internal.reading;

import static dev.workflowstream.internal.storage.Answers.ERA;
import static dev.workflowstream.internal.storage.Answers.ID;
import static dev.workflowstream.internal.storage.Answers.STREAM;
import static dev.workflowstream.internal.storage.Answers.appended;
import static dev.workflowstream.internal.storage.Answers.head;
import static dev.workflowstream.internal.storage.Answers.open;
import static dev.workflowstream.internal.storage.Answers.segments;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.Hints;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** The test plays the fetcher, so a race is the order of two calls. The follower starts at the tail of two chunks. */
class TailRegistryTest {

    private static final long CACHE = 2000;

    final AtomicBoolean fetchRequested = new AtomicBoolean();
    final TailRegistry tails =
            new TailRegistry(new TailCache(CACHE), new FollowerMemory(null), () -> fetchRequested.set(true));
    final Signal follower = new Signal();
    final Tail tail = tails.join(STREAM, open(2).info(), ERA, follower);

    @Test
    void aNewTailIsFetchedOnceAndThenOnlyAfterAHintForItsBucket() {
        assertThat(fetchRequested.getAndSet(false)).isTrue();
        assertThat(tails.takeDirty())
                .map(TailRegistry.Asked::query)
                .containsExactly(new ReadStore.TailQuery(STREAM, ID, ERA, 2));

        tails.hint(Hints.bucket(STREAM) + 1);
        assertThat(fetchRequested).isFalse();
        assertThat(wanted()).isEmpty();

        tails.hint(Hints.bucket(STREAM));
        assertThat(fetchRequested).isTrue();
        assertThat(wanted()).containsExactly(2L);
    }

    @Test
    void followersShareATailWhichGoesWithTheLastOfThem() {
        Signal second = new Signal();
        assertThat(tails.join(STREAM, open(2).info(), ERA, second)).isSameAs(tail);
        answer(tails.takeDirty(), open(4), segments(2, 4));
        assertThat(List.of(follower, second)).allMatch(TailRegistryTest::wasWoken);

        tails.leave(tail, follower);
        assertThat(cached()).containsExactly("2", "3");
        tails.leave(tail, second);

        assertThat(tails.count()).isZero();
        assertThat(tails.bytesHeld()).isZero();
    }

    @Test
    void aHintDuringAFetchIsFollowedByAnother() {
        List<TailRegistry.Asked> asked = tails.takeDirty();
        tails.hintAll();

        answer(asked, open(3), segments(2, 3));

        assertThat(wanted()).containsExactly(3L);
    }

    @Test
    void aCommitOnThisNodeReachesFollowersWithoutAFetch() {
        tails.takeDirty();

        tails.committed(STREAM, appended(ERA, 4), segments(2, 4), false);

        assertThat(wasWoken(follower)).isTrue();
        assertThat(cached()).containsExactly("2", "3");
        assertThat(tail.view().info().nextIndex()).isEqualTo(4);
        assertThat(wanted()).isEmpty();
    }

    @Test
    void aCommitAfterAGapOrInAnotherEraIsFetchedInstead() {
        tails.takeDirty();

        tails.committed(STREAM, appended(ERA, 4), segments(3, 4), false);
        assertThat(wanted()).containsExactly(2L);
        tails.committed(STREAM, appended(ERA + 1, 3), segments(2, 3), false);
        assertThat(wanted()).containsExactly(2L);

        assertThat(cached()).isEmpty();
    }

    @Test
    void aFetchThatACommitOvertookAddsNothingTwiceAndMissesNothing() {
        List<TailRegistry.Asked> asked = tails.takeDirty();
        tails.committed(STREAM, appended(ERA, 3), segments(2, 3), false);

        answer(asked, open(4), segments(2, 4));

        assertThat(cached()).containsExactly("2");
        assertThat(wanted()).containsExactly(3L);
    }

    @Test
    void aFetchThatStoppedShortGoesOn() {
        answer(tails.takeDirty(), open(9), segments(2, 4));

        assertThat(cached()).containsExactly("2", "3");
        assertThat(wanted()).containsExactly(4L);
    }

    @Test
    void aTailThatGotNothingOfAFullFetchGoesFirstInTheNext() {
        tails.join("starved", open(5).info(), ERA, new Signal());

        tails.fetched(
                tails.takeDirty(),
                new ReadStore.TailChanges(
                        Map.of(
                                0, new ReadStore.TailChange(open(9), segments(2, 4), false),
                                1, new ReadStore.TailChange(open(9), List.of(), false)),
                        true));

        assertThat(wanted()).containsExactly(5L, 4L);
    }

    @Test
    void theEndOfARepackedAnswerIsShownWhileAnotherStreamFillsEveryFetch() {
        tails.join("bulk", open(5).info(), ERA, new Signal());

        tails.fetched(
                tails.takeDirty(),
                new ReadStore.TailChanges(
                        Map.of(
                                0, new ReadStore.TailChange(head(ID, ERA, 9, StreamState.COMPLETED), List.of(), false),
                                1, new ReadStore.TailChange(open(9), segments(5, 7), false)),
                        true));

        assertThat(tail.view().nextIndex()).isEqualTo(9);
        assertThat(wanted()).containsExactly(7L);
    }

    @Test
    void chunksThatCompactionMergedAreLeftToTheFollowersOwnPages() {
        answer(tails.takeDirty(), open(9), List.of());

        assertThat(wasWoken(follower)).isTrue();
        assertThat(tail.view().nextIndex()).isEqualTo(9);
        assertThat(cached()).isEmpty();
        assertThat(wanted()).isEmpty();
    }

    @Test
    void aFollowerHoldsNothingThroughASegmentThatWasEvicted() {
        answer(tails.takeDirty(), open(4), segments(2, 4));
        Tail.Cached first = tail.find(2, null);
        assertThat(first.chunk(2, JsonMapper.shared()).text()).isEqualTo("2");

        tails.committed(STREAM, appended(ERA, 50), segments(4, 50), false);

        assertThat(first.chunk(2, JsonMapper.shared())).isNull();
        assertThat(tail.find(48, first).chunk(48, JsonMapper.shared()).text()).isEqualTo("48");
        tails.leave(tail, follower);
        assertThat(tails.bytesHeld()).isZero();
    }

    @Test
    void theOldestSegmentsMakeRoom() {
        answer(tails.takeDirty(), open(50), segments(2, 50));

        assertThat(tails.bytesHeld()).isBetween(1L, CACHE);
        assertThat(cached()).endsWith("48", "49").doesNotContain("2");
    }

    @Test
    void anEndedStreamIsFetchedNoMore() {
        answer(tails.takeDirty(), head(ID, ERA, 3, StreamState.COMPLETED), segments(2, 3));

        tails.hintAll();

        assertThat(tail.view().info().state()).isEqualTo(StreamState.COMPLETED);
        assertThat(wanted()).isEmpty();
    }

    @Test
    void aStreamThatTookTheNameIsNotShownToTheOldOnesFollowers() {
        answer(tails.takeDirty(), head(ID + 1, ERA, 4, StreamState.OPEN), segments(2, 4));

        assertSentAway();
        assertThat(errorAt(2)).isInstanceOf(StreamGoneException.class);
    }

    @Test
    void inANewEraEachFollowerMustAskForItself() {
        answer(tails.takeDirty(), head(ID, ERA + 1, 4, StreamState.OPEN), segments(2, 4));

        assertSentAway();
        assertThat(errorAt(2)).isNull();
    }

    @Test
    void aStreamThatHasShrunkSendsItsFollowersAway() {
        answer(tails.takeDirty(), open(1), List.of());

        assertSentAway();
        assertThat(errorAt(1)).isNull();
    }

    @Test
    void aFollowerFromAnotherEraGetsATailOfItsOwnAndALateFetchTouchesNeither() {
        List<TailRegistry.Asked> asked = tails.takeDirty();

        Tail newer = tails.join(STREAM, head(ID, ERA + 1, 2, StreamState.OPEN).info(), ERA + 1, new Signal());
        answer(asked, open(4), segments(2, 4));
        tails.leave(tail, follower);

        assertThat(wasWoken(follower)).isTrue();
        assertThat(errorAt(2)).isNull();
        assertThat(tails.bytesHeld()).isZero();
        assertThat(tails.takeDirty()).map(TailRegistry.Asked::tail).containsExactly(newer);
    }

    @Test
    void aFollowerOfAnUnknownStreamIsWokenByItsCreation() {
        Signal early = new Signal();
        Tail awaited = tails.join("new", null, 0, early);

        tails.committed("new", appended(ERA, 1), segments(0, 1), false);

        assertThat(wasWoken(early)).isTrue();
        assertThat(awaited.view().ending()).isSameAs(Tail.Ending.ASK_AGAIN);
        assertThat(tails.count()).isOne();
    }

    private void answer(List<TailRegistry.Asked> asked, Head head, List<Segment> segments) {
        tails.fetched(
                asked, new ReadStore.TailChanges(Map.of(0, new ReadStore.TailChange(head, segments, false)), false));
    }

    /** The index that each query of the next fetch starts at. */
    private List<Long> wanted() {
        return tails.takeDirty().stream()
                .map(asked -> asked.query().nextIndex())
                .toList();
    }

    private List<String> cached() {
        return LongStream.range(0, 100)
                .mapToObj(index -> {
                    Tail.Cached found = tail.find(index, null);
                    return found == null ? null : found.chunk(index, JsonMapper.shared());
                })
                .filter(Objects::nonNull)
                .map(chunk -> chunk.text())
                .toList();
    }

    private void assertSentAway() {
        assertThat(wasWoken(follower)).isTrue();
        assertThat(cached()).isEmpty();
        assertThat(tails.count()).isZero();
    }

    private RuntimeException errorAt(long index) {
        return tail.view().ending().errorFor(new StreamPosition(STREAM, ID, index, true, ERA));
    }

    private static boolean wasWoken(Signal signal) {
        AtomicBoolean woken = new AtomicBoolean();
        signal.onRaise(() -> woken.set(true));
        return woken.get();
    }
}
