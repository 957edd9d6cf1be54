package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.WriteResult;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.FaultProxy.Cut;
import dev.workflowstream.testing.NotOnCitus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;

/** The connection breaks while a write is on its way to the database, or its answer is on the way back. */
@NotOnCitus("It starts its own server")
class CutCommitTest {

    private static final String DOOMED = Chunks.text(1);

    @AutoClose
    final Nodes nodes = new Nodes();

    final FaultProxy proxy = nodes.proxy(Server.shared());
    final PostgresStreams streams = nodes.plain(Server.url(proxy.port()));
    final StreamWriter writer = streams.writer();

    @ParameterizedTest
    @EnumSource(names = {"BEFORE_REQUEST", "AFTER_REQUEST", "BEFORE_ITS_ANSWER"})
    void theOutcomeIsUnknownAndARepeatAtTheIndexStoresItOnce(Cut cut) {
        writer.append("s", "a");
        Batch batch = Batch.text(DOOMED, "b").at(1);
        CompletableFuture<Boolean> sprung = proxy.cut(cut, Chunks.MARKER);

        assertThatThrownBy(() -> writer.write("s", batch)).isInstanceOf(UnknownOutcomeException.class);
        assertThat(sprung).succeedsWithin(Waits.PATIENCE);
        WriteResult repeat = writer.write("s", batch);

        assertThat(repeat.lastIndex()).isEqualTo(2);
        if (cut != Cut.AFTER_REQUEST) { // There the commit races the close.
            assertThat(repeat.repeated()).isEqualTo(cut == Cut.BEFORE_ITS_ANSWER);
        }
        assertThat(stored()).containsExactly("a", DOOMED, "b");
    }

    @Test
    void aCommitThatNobodyHeardOfIsNotRetriedAndStillReachesFollowers() {
        writer.append("s", "a");
        ChunkCursor cursor = Waits.atTail(streams.reader(), "s");
        var unused = proxy.cut(Cut.BEFORE_ITS_ANSWER, Chunks.MARKER);

        assertThatThrownBy(() -> writer.append("s", DOOMED)).isInstanceOf(UnknownOutcomeException.class);
        assertThat(writer.append("s", "b")).isEqualTo(2);

        assertThat(Waits.take(cursor, 2)).containsExactly(DOOMED, "b");
    }

    @ParameterizedTest
    @EnumSource(names = {"BEFORE_REQUEST", "AFTER_REQUEST", "BEFORE_ITS_ANSWER"})
    void aProducerRepeatsItsWriteAndStoresItOnce(Cut cut) {
        try (StreamProducer producer = writer.produce("s", StreamOptions.text())) {
            CompletableFuture<Boolean> sprung = proxy.cut(cut, Chunks.MARKER);

            assertThat(producer.append(DOOMED)).isZero();
            assertThat(sprung).succeedsWithin(Waits.PATIENCE);
            assertThat(producer.append("b")).isOne();
            assertThat(producer.complete().state()).isEqualTo(StreamState.COMPLETED);
        }
        assertThat(stored()).containsExactly(DOOMED, "b");
    }

    @ParameterizedTest
    @CsvSource({
        "BEFORE_REQUEST, claim",
        "BEFORE_ITS_ANSWER, claim",
        "BEFORE_REQUEST, " + Chunks.MARKER,
        "BEFORE_ITS_ANSWER, " + Chunks.MARKER,
        "BEFORE_REQUEST, COMPLETED",
        "BEFORE_ITS_ANSWER, COMPLETED"
    })
    void aPipeCompletesWhicheverOfItsWritesIsCut(Cut cut, String marker) {
        CompletableFuture<Boolean> sprung = proxy.cut(cut, marker.equals("claim") ? "\"claim\"" : marker);

        StreamInfo end = writer.pipeText("s", Flux.just(DOOMED, "b", "c"))
                .toCompletableFuture()
                .join();

        assertThat(sprung).succeedsWithin(Waits.PATIENCE);
        assertThat(end.state()).isEqualTo(StreamState.COMPLETED);
        assertThat(stored()).containsExactly(DOOMED, "b", "c");
    }

    private List<String> stored() {
        return streams.reader().read("s", 0).stream().map(Chunk::text).toList();
    }
}
