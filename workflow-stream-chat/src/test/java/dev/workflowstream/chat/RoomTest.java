package dev.workflowstream.chat;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.testing.Waiters;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RoomTest {

    private static final int MB = 1 << 20;

    private final Room room = new Room(64 * MB);

    @Test
    void aLargeRequestWaitsForRoomWhileASmallOneGoesOn() throws Exception {
        Room.Lease first = room.lease();
        first.take(1000L * MB);
        room.lease().take(16 * MB);

        Future<?> large = Waiters.start(Executors.callable(() -> room.lease().take(8 * MB, PATIENCE)));
        room.lease().take(MB);

        assertThat(room.budget().used()).isEqualTo(49 * MB);
        first.close();
        large.get();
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
