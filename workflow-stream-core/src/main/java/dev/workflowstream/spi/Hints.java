package dev.workflowstream.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import org.springframework.util.DigestUtils;

/**
 * The wire format of hints, which nodes of different versions must share. A hint is a key: one of the buckets that
 * stream names hash into, one of the two keys after them, or one of the buckets after those, which runs hash into. Its
 * payload is the one that Spring Integration's subscriber dispatches on: the region, a space and a UUID.
 */
public final class Hints {

    public static final int BUCKETS = 1024;

    /** Some producer has lost its stream. */
    public static final int PRODUCERS = BUCKETS;

    /** Some stream has ended, so there may be an event. */
    public static final int EVENTS = BUCKETS + 1;

    private static final int FIRST_RUN = BUCKETS + 2;
    public static final int KEYS = FIRST_RUN + BUCKETS;
    public static final String REGION = "hint";

    private Hints() {}

    public static int bucket(String stream) {
        return Math.floorMod(stream.hashCode(), BUCKETS);
    }

    /** The run may have a new stream, or a module's rows in it may have changed. */
    public static int runKey(String run) {
        return FIRST_RUN + bucket(run);
    }

    public static UUID groupId(int key) {
        return new UUID(0, key);
    }

    public static String payload(int key) {
        return REGION + " " + groupId(key);
    }

    /** What the subscriber puts before {@code channel_message_notify}. A digest, so that any schema name fits. */
    public static String channelPrefix(String schema) {
        return "ws_" + DigestUtils.md5DigestAsHex(schema.getBytes(UTF_8)) + "_";
    }
}
