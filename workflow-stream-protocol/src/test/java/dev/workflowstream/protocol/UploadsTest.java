package dev.workflowstream.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.testing.Waiters;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

class UploadsTest {

    private static Uploads withRoomFor100Bytes(Duration patience) {
        StreamSettings settings = new StreamSettings();
        settings.getMemory().setAppends(DataSize.ofBytes(100));
        settings.getDeadlines().setAppend(patience);
        return new Uploads(settings, 1 << 20);
    }

    @Test
    void ofBodiesThatFillTheRoomOneGoesOnAndTheOthersFollowIt() throws Exception {
        Uploads uploads = withRoomFor100Bytes(Duration.ofHours(1));
        Uploads.Share first = uploads.newShare();
        Uploads.Share second = uploads.newShare();
        first.growTo(Uploads.FREE + 50);
        second.growTo(Uploads.FREE + 50);
        first.growTo(Uploads.FREE + 500);

        Future<Boolean> grown = Waiters.start(Executors.callable(() -> second.growTo(Uploads.FREE + 500), true));
        first.release();

        assertThat(grown.get()).isTrue();
    }

    @Test
    void whenTheRoomStaysFullOnlyALargeBodyIsRefused() {
        Uploads uploads = withRoomFor100Bytes(Duration.ofMillis(1));
        uploads.newShare().growTo(Uploads.FREE + 101);
        Uploads.Share late = uploads.newShare();

        late.growTo(Uploads.FREE);

        assertThatThrownBy(() -> late.growTo(Uploads.FREE + 1))
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.reply().status().value()).isEqualTo(503));
    }
}
