package dev.workflowstream.chat;

import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One invocation of a tool by the chat. The tool finds it with {@link #current()}. */
public final class ToolInvocation {

    private static final ThreadLocal<ToolInvocation> CURRENT = new ThreadLocal<>();

    private final Turn turn;
    private final String callId;
    private final String key;
    private final @Nullable ChatUser approver;
    private final Consumer<Part> parts;

    /**
     * For the test of a tool.
     *
     * @param parts gets what the tool adds to the answer
     */
    public ToolInvocation(Turn turn, String callId, String key, @Nullable ChatUser approver, Consumer<Part> parts) {
        this.turn = turn;
        this.callId = callId;
        this.key = key;
        this.approver = approver;
        this.parts = parts;
    }

    /**
     * The invocation on this thread. Hand it to any other thread that the tool uses.
     *
     * @throws IllegalStateException if no chat is running a tool on this thread
     */
    public static ToolInvocation current() {
        ToolInvocation invocation = CURRENT.get();
        Assert.state(invocation != null, "No chat is running a tool on this thread");
        return invocation;
    }

    /** What is being answered, who asked, and whose chat it is. */
    public Turn turn() {
        return turn;
    }

    /** The id of the {@link Part.ToolCall}. */
    public String callId() {
        return callId;
    }

    /** A UUID that is the same each time that this call runs, and that no other call has. It suits an Idempotency-Key. */
    public String key() {
        return key;
    }

    /** Who approved the call. Null if it needed no approval, or if that person was not signed in. */
    public @Nullable ChatUser approver() {
        return approver;
    }

    /** Shows a value as data named {@code progress}, whose id is the call's. It takes the place of the last one. */
    public void progress(Object value) {
        parts.accept(Part.Data.of("progress", callId, value));
    }

    /** Runs a tool with this as the current invocation. */
    public <T> T call(Callable<T> tool) throws Exception {
        CURRENT.set(this);
        try {
            return tool.call();
        } finally {
            CURRENT.remove();
        }
    }
}
