package dev.workflowstream.internal.producing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.internal.storage.Segment;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Only an outbox completes them.
class BacklogTest {

    private final ProducerMemory memory = new ProducerMemory(64 * 1024);
    private final Backlog backlog = new Backlog("s", memory);

    @Test
    void whatTheDatabaseLostGoesAgainInOrderBeforeWhatIsNew() {
        List.of("a", "b", "c").forEach(this::store);
        backlog.add(List.of(bytes("d")));
        backlog.seal();

        assertThat(backlog.rewindTo(1)).isTrue();

        assertThat(List.of(confirm(), confirm(), confirm())).containsExactly("1 b", "2 c", "3 d");
        assertThat(backlog.first()).isNull();
    }

    @Test
    void itKeepsOnlyItsShareAndKnowsWhatItNoLongerHas() {
        for (int i = 0; i < 1000; i++) {
            store("token");
        }

        assertThat(memory.used()).isLessThanOrEqualTo(8 * 1024);
        assertThat(backlog.rewindTo(950)).isTrue();
        assertThat(backlog.rewindTo(0)).isFalse();
        backlog.drop();
        assertThat(memory.used()).isZero();
    }

    @Test
    void anEndThatIsRepeatedStillBringsThePackedAnswer() {
        List.of("abcdefghij".split("", 10)).forEach(this::store);
        assertThat(backlog.kept().repack(10)).map(Segment::count).containsExactly(10);
        long used = memory.used();

        assertThat(backlog.kept().repack(10)).map(Segment::count).containsExactly(10);
        assertThat(memory.used()).isEqualTo(used);
    }

    @Test
    void aRepairFromARepackedAnswerSendsTheLostBytesAndPacksThemAgain() {
        List.of("abcdefghij".split("", 10)).forEach(this::store);
        backlog.kept().repack(10);

        assertThat(backlog.rewindTo(7)).isTrue();

        assertThat(texts(backlog.first().segments())).containsExactly("h", "i", "j");
        backlog.confirm(backlog.first(), 10);
        assertThat(texts(backlog.kept().repack(10))).containsExactly("abcdefghij".split("", 10));
        backlog.kept().release();
        assertThat(memory.used()).isZero();
    }

    @Test
    void aLongStreamOfEmptyChunksIsNotRepacked() {
        ProducerMemory.Kept kept = new ProducerMemory(1 << 20).new Kept();
        kept.add(Segment.pack(Collections.nCopies(300_000, new byte[0])));

        assertThat(kept.repack(300_000)).isEmpty();
    }

    @Test
    void oneProducersUnstoredChunksLeaveNoRoomForAnothers() {
        backlog.add(List.of(new byte[32 * 1024]));
        Backlog other = new Backlog("t", memory);

        other.add(List.of(bytes("a")));
        assertThat(other.hasRoom()).isFalse();
        backlog.drop();
        other.add(List.of(bytes("b")));
        assertThat(other.hasRoom()).isTrue();
    }

    @Test
    void aStepIsMadeAtAThousandChunksOrAQuarterOfAMegabyte() {
        backlog.add(Collections.nCopies(1023, bytes("a")));
        assertThat(backlog.looseChunks()).isEqualTo(1023);
        backlog.add(List.of(bytes("a")));
        assertThat(backlog.looseChunks()).isZero();

        backlog.add(List.of(new byte[256 * 1024]));
        assertThat(backlog.looseChunks()).isZero();
    }

    @Test
    void aRepeatOfChunksThatWereConfirmedAddsNone() {
        store("a");
        backlog.add(List.of(bytes("a")));
        backlog.seal();

        backlog.confirm(backlog.first(), 1);

        assertThat(backlog.confirmed()).isOne();
    }

    private void store(String text) {
        backlog.add(List.of(bytes(text)));
        backlog.seal();
        confirm();
    }

    private String confirm() {
        Backlog.Step step = backlog.first();
        long index = backlog.confirmed();
        backlog.confirm(step, index + 1);
        return index + " "
                + new String(step.segments().get(0).decode("s", index).copies().get(0), UTF_8);
    }

    private static List<String> texts(List<Segment> segments) {
        return segments.stream()
                .flatMap(segment -> segment.decode("s", 0).copies().stream())
                .map(chunk -> new String(chunk, UTF_8))
                .toList();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
