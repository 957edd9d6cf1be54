package dev.workflowstream.chat;

import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.springframework.util.Assert;

/** One run of a tool that Spring AI's or LangChain4j's model has called. The tool finds it with {@link #current()}. */
public final class ToolRun {

    private static final ThreadLocal<ToolRun> CURRENT = new ThreadLocal<>();

    private final Turn turn;
    private final String callId;
    private final Consumer<Part> parts;

    /**
     * For an agent of the app's own, or the test of a tool.
     *
     * @param parts gets what the tool adds to the answer
     */
    public ToolRun(Turn turn, String callId, Consumer<Part> parts) {
        this.turn = turn;
        this.callId = callId;
        this.parts = parts;
    }

    /**
     * The run on this thread. Hand it to any other thread that the tool uses.
     *
     * @throws IllegalStateException if no chat is running a tool on this thread
     */
    public static ToolRun current() {
        ToolRun run = CURRENT.get();
        Assert.state(run != null, "No chat is running a tool on this thread");
        return run;
    }

    /** What is being answered, and who asked. */
    public Turn turn() {
        return turn;
    }

    /** The id of the {@link Part.ToolCall}. */
    public String callId() {
        return callId;
    }

    /** Shows a value as data named {@code progress}, whose id is the call's. It takes the place of the last one. */
    public void progress(Object value) {
        parts.accept(Part.Data.of("progress", callId, value));
    }

    /** Runs a tool with this as the current run. */
    public <T> T call(Callable<T> tool) throws Exception {
        CURRENT.set(this);
        try {
            return tool.call();
        } finally {
            CURRENT.remove();
        }
    }
}
