package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Effect;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.history.ToolCommits;
import dev.workflowstream.chat.internal.tools.Approvals;
import dev.workflowstream.chat.internal.tools.Ledger;
import dev.workflowstream.spi.Tables.Rider;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Keeps a running answer's draft in line with its stream. Tokens that share a commit share a chunk. A tool begins
 * only when the producer has committed that, which it does only while the stream is this node's. Any thread may call.
 */
final class AnswerWriter {

    private static final Log log = LogFactory.getLog(AnswerWriter.class);
    private static final int STEP_BYTES = 20;
    private static final int RESULT_BYTES = 200;

    private final Setting setting;
    private final StreamProducer producer;
    private final Entry answer;
    private final Draft draft;

    /** An answer that version 0.2.0 began has such a stream. */
    private final boolean takesOnlyJson;

    private long bytesLeft;

    /** The last chunk, if it is of tokens. */
    private @Nullable Tokens waiting;

    private @Nullable Attempt current;

    AnswerWriter(Setting setting, StreamProducer producer, Entry answer, Draft draft) {
        this.setting = setting;
        this.producer = producer;
        this.answer = answer;
        this.draft = draft;
        this.takesOnlyJson = producer.info().kind() == ContentKind.JSON;
        this.bytesLeft = bytesLeft(setting, draft.parts());
    }

    static long bytesLeft(Setting setting, List<Part> parts) {
        return setting.maxAnswer()
                - parts.stream()
                        .mapToLong(part -> cost(part, StoredForm.chunk(part)))
                        .sum();
    }

    static AgentFailure notStored(Throwable cause) {
        return AgentFailure.permanent(
                ChatMessage.Failure.Code.INTERRUPTED, "A tool's call was not stored, so it did not run", cause);
    }

    /** Throws, with nothing added, if the part cannot be stored. A result is for the agent to wait for. */
    synchronized @Nullable CompletableFuture<?> add(Part part) {
        String token = Draft.textOf(part);
        if (token == null || takesOnlyJson) {
            return send(draft(part));
        }
        spend(cost(token));
        draft.add(part);
        if (waiting != null && waiting.join(part, token)) {
            return null;
        }
        waiting = new Tokens(part, token);
        return ((Rider.Carrier) producer).gather(StoredForm.streamed(part), waiting);
    }

    private @Nullable CompletableFuture<?> send(byte[] chunk) {
        waiting = null;
        return ((Rider.Carrier) producer).gather(chunk, null);
    }

    private void spend(long bytes) {
        bytesLeft -= bytes;
        Assert.state(bytesLeft >= 0, "The answer has outgrown workflow.stream.max-chunk-size");
    }

    private byte[] draft(Part part) {
        Assert.state(
                !(part instanceof Part.Approval approval)
                        || (approval.status() == Part.Approval.Status.REQUESTED
                                && Approvals.answerOf(approval.id())
                                        .equals(answer.message().id())),
                "An agent cannot emit an approval. Give the chat a ChatTool that needs one");
        byte[] chunk = StoredForm.chunk(part);
        spend(cost(part, chunk));
        draft.add(part);
        return chunk;
    }

    /**
     * From now on, the last attempt can begin and commit no tool. A transactional one whose call the app has held back
     * cannot run again, so it is given what became of it. It may block.
     */
    void retry(ChatFiles files) {
        List<Draft.Begun> hidden;
        List<Part> soFar;
        synchronized (this) {
            current = null;
            hidden = draft.hidden();
            soFar = draft.parts();
        }
        List<Part> outcomes = new ArrayList<>();
        for (Draft.Begun tool : hidden) {
            if (tool.effect() == Effect.TRANSACTIONAL) {
                String key = ToolCalls.key(answer.message().id(), soFar, tool.callId());
                outcomes.add(tool.call());
                outcomes.add(setting.commits()
                        .find(new ToolCommits.Call(files, answer.seq(), key))
                        .orElseGet(() -> Part.ToolResult.error(tool.callId(), ToolCalls.ROLLED_BACK)));
            }
        }
        synchronized (this) {
            for (Part outcome : outcomes) {
                var unused = add(outcome);
            }
            draft.retry();
            var unused = send(StoredForm.retryChunk());
        }
    }

    /** If only the database knows whether a tool has committed, the answer is left to be folded after its end. */
    synchronized void close(ChatMessage.@Nullable Failure failure) {
        current = null;
        if (failure != null) {
            draft.failsWith(failure.code());
            var unused = send(StoredForm.failureChunk(failure.code()));
        } else {
            ToolCalls.due(draft.parts()).stream()
                    .filter(call -> ToolCalls.approval(draft.parts(), call.id()).isEmpty())
                    .forEach(call -> log.warn("The agent has called the tool '" + StoredJson.line(call.name(), 100)
                            + "' and given no result. The chat has no ChatTool of that name"));
        }
        if (failure == null || draft.begun().stream().noneMatch(tool -> tool.effect() == Effect.TRANSACTIONAL)) {
            setting.endings().closeWithStream(producer, answer, draft, failure);
        }
    }

    synchronized Attempt newAttempt(ChatFiles files) {
        current = new Attempt(files);
        return current;
    }

    /** At least what a part adds to a stored message, with the step that it may imply and the result that it may need. */
    private static long cost(Part part, byte[] chunk) {
        return STEP_BYTES + (part instanceof Part.ToolCall ? 2L * chunk.length + RESULT_BYTES : chunk.length);
    }

    private static long cost(String token) {
        return STEP_BYTES + StoredForm.sizeAsJson(token);
    }

    /** The record of one attempt's tools. */
    final class Attempt implements Ledger {

        private final ChatFiles files;
        private final Set<String> adopted = ConcurrentHashMap.newKeySet();

        private Attempt(ChatFiles files) {
            this.files = files;
        }

        @Override
        public List<Part> parts() {
            synchronized (AnswerWriter.this) {
                return draft.parts();
            }
        }

        @Override
        public void adopt(Part.ToolCall call) {
            adopted.add(call.id());
        }

        boolean isAdopted(Part.ToolCall call) {
            return adopted.contains(call.id());
        }

        @Override
        public Optional<Effect> begun(Part.ToolCall call) {
            synchronized (AnswerWriter.this) {
                return draft.begun().stream()
                        .filter(tool -> tool.callId().equals(call.id()))
                        .map(Draft.Begun::effect)
                        .findFirst();
            }
        }

        @Override
        public void begin(Part.ToolCall call, Effect effect) throws InterruptedException {
            try {
                record(call, effect, () -> {}).get();
            } catch (ExecutionException e) {
                throw notStored(e);
            }
        }

        /** Gives the commit that {@link #begin} waits for. {@code before} runs only if the tool may begin. */
        CompletableFuture<?> record(Part.ToolCall call, Effect effect, Runnable before) {
            synchronized (AnswerWriter.this) {
                Assert.state(isCurrent(), "The tool's attempt is over");
                before.run();
                Draft.Begun tool = new Draft.Begun(call.id(), call.name(), effect);
                draft.begin(tool);
                waiting = null;
                return producer.writeAsync(Batch.bytes(StoredForm.chunk(tool)));
            }
        }

        @Override
        public void commit(String key, Supplier<Part.ToolResult> tool) {
            setting.commits().commit(new ToolCommits.Call(files, answer.seq(), key), producer, this::isCurrent, tool);
        }

        @Override
        public Optional<Part.ToolResult> committed(String key) {
            return setting.commits().find(new ToolCommits.Call(files, answer.seq(), key));
        }

        @SuppressWarnings("ReferenceEquality")
        private boolean isCurrent() {
            synchronized (AnswerWriter.this) {
                return current == this;
            }
        }

        @Override
        public boolean needsApproval(Turn turn, Part.ToolCall call) {
            return setting.chat().needsApproval().test(turn, call);
        }

        @Override
        public @Nullable Instant deadline() {
            Duration timeout = setting.chat().approvalTimeout();
            return timeout == null ? null : Instant.now().plus(timeout).truncatedTo(ChronoUnit.MILLIS);
        }
    }
}
