package dev.workflowstream.internal.reading;

import static dev.workflowstream.internal.storage.Answers.ERA;
import static dev.workflowstream.internal.storage.Answers.ID;
import static dev.workflowstream.internal.storage.Answers.STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Answers;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.Page;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.PageSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** The test is the pager's source, so it decides when each page arrives and what it holds. */
class PagerTest implements Pager.Source {

    private static final long NO_END = Long.MAX_VALUE;
    private static final Head HEAD = Answers.open(10_000);

    final MemoryBudget budget = new MemoryBudget(1 << 30);
    final PageSlots slots = new PageSlots(budget);
    final List<PageFetcher.Fetch> fetches = new ArrayList<>();
    final Signal signal = new Signal();
    long maxBytes = 1 << 20;
    boolean idle = true;
    boolean joined;
    Pager pager = pager(false);

    @Test
    void theFirstPageIsOneSegmentAndNothingIsReadAheadOfIt() {
        AtomicInteger raised = new AtomicInteger();
        signal.onRaise(raised::incrementAndGet);

        assertThat(pager.moveTo(5, NO_END)).isNull();
        assertThat(pager.moveTo(5, NO_END)).isNull();
        assertThat(raised).hasValue(0);
        arrive(last(), HEAD, 5, 6);

        assertThat(raised).hasValue(1);
        assertThat(pager.moveTo(5, NO_END).head()).isEqualTo(HEAD);
        assertThat(pager.held(5).text()).isEqualTo("5");
        assertThat(pager.held(6)).isNull();
        assertThat(asked()).containsExactly("5+1");
    }

    @Test
    void pagesGrowEightfoldToTheLimitAndOneIsAlwaysOnItsWay() {
        readPagesAt(0, 1, 9, 73);

        assertThat(asked()).containsExactly("0+1", "1+8", "9+64", "73+100", "173+100");
    }

    @Test
    void aPageAsksForAsManyChunksAsWillFitWithAMargin() {
        maxBytes = 64;

        readPagesAt(10, 11);

        assertThat(asked()).as("chunks of 2 bytes").containsExactly("10+1", "11+8", "19+30");
    }

    @Test
    void anEmptyPageAtTheTailDoesNotShrinkTheNextToNothing() {
        assertThat(pager.moveTo(5, NO_END)).isNull();
        arrive(last(), Answers.open(5), 5, 5);
        assertThat(pager.moveTo(5, NO_END)).isNotNull();

        readPagesAt(5);

        assertThat(asked()).containsExactly("5+1", "5+1");
    }

    @Test
    void backwardsTheVeryFirstChunkIsReadAheadToo() {
        pager = pager(true);

        readPagesAt(9, 8);

        assertThat(asked()).containsExactly("9+1", "8+8", "0+64");
    }

    @Test
    void backwardsThePagesGoDownAndStopAtTheFirstChunk() {
        pager = pager(true);

        readPagesAt(20, 19, 11);

        assertThat(asked()).containsExactly("20+1", "19+8", "11+64");
        assertThat(pager.held(0).text()).isEqualTo("0");
    }

    @Test
    void nothingIsReadAheadOfTheReadersEndOrTheStreams() {
        readPagesAt(0);
        turn(1, 9, HEAD);
        assertThat(asked()).containsExactly("0+1", "1+8");

        pager = pager(false);
        turn(0, NO_END, Answers.open(9));
        turn(1, NO_END, Answers.open(9));
        assertThat(asked()).containsExactly("0+1", "1+8", "0+1", "1+8");
    }

    @Test
    void nothingIsReadAheadInACallersTransaction() {
        joined = true;

        readPagesAt(0, 1, 9);

        assertThat(asked()).containsExactly("0+1", "1+8", "9+64");
    }

    @Test
    void aSegmentThatIsLargerThanAPageIsHeldAlone() {
        maxBytes = 1;

        readPagesAt(0, 1, 2);

        assertThat(asked()).containsExactly("0+1", "1+1", "2+1");
    }

    @Test
    void aReaderThatWaitsGuessesThePageAfterTheNextAndUsesIt() {
        PageFetcher.Fetch guess = guessAt73();
        arrive(guess, HEAD, 73, 137);
        arrive(fetches.get(2), HEAD, 9, 73);

        assertThat(pager.moveTo(9, NO_END)).isNotNull();
        assertThat(pager.moveTo(73, NO_END)).isNotNull();

        assertThat(pager.held(73).text()).isEqualTo("73");
        assertThat(asked()).containsExactly("0+1", "1+8", "9+64", "73+64?", "137+100");
    }

    @Test
    void aGuessIsDroppedWhenThePageBeforeItLeavesNoRoom() {
        PageFetcher.Fetch guess = guessAt73();
        maxBytes = 1;
        arrive(fetches.get(2), HEAD, 9, 10);

        assertThat(pager.moveTo(9, NO_END)).isNotNull();

        assertThat(guess.arrival()).isCancelled();
    }

    @Test
    void aPageThatFailsGivesBackItsRoomBeforeAnybodyAsksForIt() throws InterruptedException {
        assertThat(pager.moveTo(0, NO_END)).isNull();
        last().slot().reserve(100, 100, () -> true);
        assertThat(budget.used()).isPositive();

        last().arrival().completeExceptionally(new TimeoutException());

        assertThat(budget.used()).isZero();
    }

    @Test
    void aBusyNodeDoesNotGuess() {
        idle = false;
        readPagesAt(0, 1);

        assertThat(pager.moveTo(9, NO_END)).isNull();

        assertThat(asked()).containsExactly("0+1", "1+8", "9+64");
    }

    @Test
    void theGapBeforeAGuessIsFetchedWhenThePageBeforeItCameShort() {
        arrive(guessAt73(), HEAD, 73, 137);
        arrive(fetches.get(2), HEAD, 9, 60);
        assertThat(pager.moveTo(9, NO_END)).isNotNull();

        readPagesAt(60);

        assertThat(pager.moveTo(73, NO_END)).isNotNull();
        assertThat(asked()).containsExactly("0+1", "1+8", "9+64", "73+64?", "60+13", "137+100");
    }

    static Stream<Head> headsThatDoNotFollow() {
        return Stream.of(
                Answers.open(9_999),
                Answers.head(ID + 1, ERA, 10_000, StreamState.OPEN),
                Answers.head(ID, ERA + 1, 10_000, StreamState.OPEN));
    }

    @ParameterizedTest
    @MethodSource("headsThatDoNotFollow")
    void aGuessFromAnEarlierSnapshotOrAnotherHistoryIsAskedAgain(Head other) {
        arrive(guessAt73(), other, 73, 137);
        arrive(fetches.get(2), HEAD, 9, 73);
        assertThat(pager.moveTo(9, NO_END)).isNotNull();

        assertThat(pager.moveTo(73, NO_END)).isNull();

        assertThat(pager.held(73)).isNull();
        assertThat(asked()).endsWith("73+64?", "73+100");
    }

    @Test
    void aReaderWhosePageWasTakenBackStartsSmallAtItsOwnIndex() {
        readPagesAt(0, 1);
        PageFetcher.Fetch readAhead = last();

        fetches.get(1).slot().release();

        assertThat(pager.held(4)).isNull();
        assertThat(pager.moveTo(4, NO_END)).isNull();
        assertThat(readAhead.arrival()).isCancelled();
        assertThat(last().range().start()).isEqualTo(4);
        assertThat(last().range().maxSegments()).isOne();
    }

    @Test
    void onlyAPageThatWasWaitedForFailsTheReader() {
        readPagesAt(0, 1);
        last().arrival().completeExceptionally(new TimeoutException("read ahead"));

        assertThat(pager.moveTo(9, NO_END)).isNull();
        last().arrival().completeExceptionally(new TimeoutException("awaited"));

        assertThatThrownBy(() -> pager.moveTo(9, NO_END))
                .isInstanceOf(CompletionException.class)
                .hasRootCauseMessage("awaited");
    }

    @Test
    void releasingGivesBackEveryPageEvenOneThatArrivesLater() {
        PageFetcher.Fetch guess = guessAt73();
        arrive(fetches.get(2), HEAD, 9, 73);
        assertThat(budget.used()).isPositive();

        pager.release();
        arrive(guess, HEAD, 73, 137);

        assertThat(guess.arrival()).isCancelled();
        assertThat(budget.used()).isZero();
    }

    private Pager pager(boolean backwards) {
        return new Pager(this, STREAM, backwards, () -> joined, signal, JsonMapper.shared());
    }

    private PageFetcher.Fetch guessAt73() {
        readPagesAt(0, 1);
        assertThat(pager.moveTo(9, NO_END)).isNull();
        return last();
    }

    /** Each page that was read ahead has arrived before the reader needs it. */
    private void readPagesAt(long... indexes) {
        for (long index : indexes) {
            turn(index, NO_END, HEAD);
        }
    }

    private void turn(long index, long end, Head head) {
        if (fetches.isEmpty() || last().arrival().isDone()) {
            assertThat(pager.moveTo(index, end)).isNull();
        }
        ReadStore.Range range = last().range();
        long from = range.backwards() ? Math.max(0, range.start() + 1 - range.maxChunks()) : range.start();
        arrive(last(), head, from, range.start() + (range.backwards() ? 1 : range.maxChunks()));
        assertThat(pager.moveTo(index, end)).isNotNull();
        assertThat(pager.held(index).text()).isEqualTo(Long.toString(index));
    }

    private static void arrive(PageFetcher.Fetch fetch, Head head, long from, long to) {
        Page page = Answers.page(head, fetch.range().start(), from, to);
        fetch.slot().fill(page, page.memory());
        fetch.arrival().complete(new PageFetcher.Arrival(head, fetch.range().start()));
    }

    private PageFetcher.Fetch last() {
        return fetches.get(fetches.size() - 1);
    }

    /** Each as its start and its number of chunks, and a guess with a question mark. */
    private List<String> asked() {
        return fetches.stream()
                .map(PageFetcher.Fetch::range)
                .map(range -> range.start() + "+" + range.maxChunks() + (range.guess() ? "?" : ""))
                .toList();
    }

    @Override
    public PageFetcher.Fetch fetch(ReadStore.Range range, boolean inTransaction) {
        assertThat(inTransaction).isEqualTo(joined);
        fetches.add(new PageFetcher.Fetch(range, slots.newSlot(), new CompletableFuture<>()));
        return last();
    }

    @Override
    public long maxBytes() {
        return maxBytes;
    }

    @Override
    public int maxChunks() {
        return 100;
    }

    @Override
    public boolean canAffordGuess() {
        return idle;
    }
}
