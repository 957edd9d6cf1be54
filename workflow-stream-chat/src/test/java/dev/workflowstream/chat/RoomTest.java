package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.internal.limits.Room;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RoomTest {

    private static final int MB = 1 << 20;

    private final Room room = new Room(64 * MB);

    @Test
    void aLargeRequestWaitsForRoomWhileASmallOneGoesOn() {
        Room.Lease first = room.lease();
        first.take(1000L * MB);
        room.lease().take(16 * MB);

        CompletableFuture<Void> large =
                CompletableFuture.runAsync(() -> room.lease().take(8 * MB));
        room.lease().take(MB);

        assertThat(room.budget().used()).isEqualTo(49 * MB);
        first.close();
        large.join();
        assertThat(room.budget().used()).isEqualTo(25 * MB);
    }

    @Test
    void aLeaseThatIsClosedTakesNoMore() {
        Room.Lease lease = room.lease();
        lease.take(3 * MB);
        Room.Lease part = lease.split(MB);

        lease.close();
        lease.take(MB);

        assertThat(room.budget().used()).isEqualTo(MB);
        part.close();
        assertThat(room.budget().used()).isZero();
    }
}
