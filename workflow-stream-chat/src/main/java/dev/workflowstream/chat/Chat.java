package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;

import java.security.Principal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;
import reactor.util.retry.Retry;

/**
 * An app's chat. As a bean it opens the routes, on Spring MVC or WebFlux. A later version may add components, so use
 * {@link #of} or {@link #builder}.
 *
 * @param retry see {@link Builder#retry}
 * @param historyLimit see {@link Builder#historyLimit}
 * @param handOverGrace see {@link Builder#handingOverWithin}
 * @param idleTtl see {@link Builder#expiringWhenIdle}
 * @param replayWindow see {@link Builder#replayWindow}
 * @param maxRequestSize see {@link Builder#maxRequestSize}
 * @param basePath see {@link Builder#basePath}
 * @param users see {@link Builder#identifyingUsers}
 * @param beforeAnswer see {@link Builder#beforeAnswer}
 * @param afterAnswer see {@link Builder#afterAnswer}
 * @param maxFileSize see {@link Builder#maxFileSize}
 * @param fileTypes see {@link Builder#fileTypes}
 * @param memory see {@link Builder#memory}
 * @param historySize see {@link Builder#historySize}
 * @param silenceTimeout see {@link Builder#silenceTimeout}
 * @param tools see {@link Builder#tools}
 * @param maxToolCalls see {@link Builder#maxToolCalls}
 * @param needsApproval see {@link Builder#requiringApprovalFor}
 * @param approvalTimeout see {@link Builder#approvalTimeout}
 * @param duringAnswer see {@link Builder#duringAnswer}
 */
public record Chat(
        ChatAgent agent,
        ChatAccess access,
        Retry retry,
        int historyLimit,
        @Nullable Duration handOverGrace,
        @Nullable Duration idleTtl,
        Duration replayWindow,
        DataSize maxRequestSize,
        String basePath,
        @Nullable BiFunction<Principal, HttpHeaders, ChatUser> users,
        @Nullable Consumer<Turn> beforeAnswer,
        @Nullable Consumer<EndedAnswer> afterAnswer,
        DataSize maxFileSize,
        List<MediaType> fileTypes,
        DataSize memory,
        DataSize historySize,
        Duration silenceTimeout,
        List<ChatTool> tools,
        int maxToolCalls,
        BiPredicate<Turn, Part.ToolCall> needsApproval,
        @Nullable Duration approvalTimeout,
        DuringAnswer duringAnswer) {

    /** What becomes of a page's question while an answer is running. */
    public enum DuringAnswer {
        /** It is stored, and answered after those before it. With ten in the queue, it gets 429. */
        QUEUE,
        /** It stops the answers before it, except one that goes on after an approval. */
        INTERRUPT,
        /** It gets 409. */
        REFUSE
    }

    public Chat {
        requireNonNull(agent, "agent");
        requireNonNull(access, "access");
        requireNonNull(retry, "retry");
        Assert.isTrue(historyLimit >= 1 && historyLimit <= 1000, "historyLimit is 1 to 1,000");
        Assert.isTrue(handOverGrace == null || handOverGrace.toMillis() > 0, "handingOverWithin must be positive");
        Assert.isTrue(idleTtl == null || idleTtl.toMillis() > 0, "expiringWhenIdle must be positive");
        Assert.isTrue(!replayWindow.isNegative(), "replayWindow must not be negative");
        Assert.isTrue(
                maxRequestSize.toKilobytes() >= 1 && maxRequestSize.toGigabytes() < 1,
                "maxRequestSize is at least 1 KB and under 1 GB");
        Assert.isTrue(basePath.matches("(/[^/]+)*"), "basePath is empty, or a path such as /api");
        Assert.isTrue(maxFileSize.toBytes() > 0, "maxFileSize must be positive");
        Assert.isTrue(memory.toMegabytes() >= 1, "memory is at least 1 MB");
        Assert.isTrue(historySize.toBytes() > 0, "historySize must be positive");
        Assert.isTrue(silenceTimeout.toMillis() > 0, "silenceTimeout must be positive");
        Assert.isTrue(approvalTimeout == null || approvalTimeout.toMillis() > 0, "approvalTimeout must be positive");
        Assert.isTrue(
                tools.stream().map(ChatTool::name).distinct().count() == tools.size(), "Two tools have the same name");
        Assert.isTrue(maxToolCalls > 0, "maxToolCalls must be positive");
        requireNonNull(needsApproval, "needsApproval");
        requireNonNull(duringAnswer, "duringAnswer");
        fileTypes = List.copyOf(fileTypes);
        tools = List.copyOf(tools);
    }

    /** A chat with the default options. */
    public static Chat of(ChatAgent agent, ChatAccess access) {
        return builder(agent, access).build();
    }

    /** A chat with options of the app's choice. */
    public static Builder builder(ChatAgent agent, ChatAccess access) {
        return new Builder(agent, access);
    }

    /** Collects a chat's options. */
    public static final class Builder {

        private final ChatAgent agent;
        private final ChatAccess access;
        private Retry retry = Retry.backoff(2, Duration.ofMillis(500));
        private int historyLimit = 50;
        private @Nullable Duration handOverGrace;
        private @Nullable Duration idleTtl;
        private Duration replayWindow = Duration.ofMinutes(1);
        private DataSize maxRequestSize = DataSize.ofMegabytes(4);
        private String basePath = "/api";
        private @Nullable BiFunction<Principal, HttpHeaders, ChatUser> users;
        private @Nullable Consumer<Turn> beforeAnswer;
        private @Nullable Consumer<EndedAnswer> afterAnswer;
        private DataSize maxFileSize = DataSize.ofMegabytes(25);
        private List<MediaType> fileTypes =
                MediaType.parseMediaTypes("image/*, audio/*, video/*, text/*, application/pdf, application/json");
        private DataSize memory = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 4);
        private DataSize historySize = DataSize.ofMegabytes(1);
        private Duration silenceTimeout = Duration.ofMinutes(5);
        private final List<ChatTool> tools = new ArrayList<>();
        private int maxToolCalls = 40;
        private BiPredicate<Turn, Part.ToolCall> needsApproval = (turn, call) -> false;
        private @Nullable Duration approvalTimeout;
        private DuringAnswer duringAnswer = DuringAnswer.QUEUE;

        private Builder(ChatAgent agent, ChatAccess access) {
            this.agent = agent;
            this.access = access;
        }

        /** Adds tools for an agent of the app's own. Those of Spring AI and LangChain4j go to their models instead. */
        public Builder tools(ChatTool... more) {
            tools.addAll(List.of(more));
            return this;
        }

        /** How often one of the {@link #tools} may be called in an answer, by default 40. One more call fails it with {@code TOOL_LIMIT}. */
        public Builder maxToolCalls(int limit) {
            this.maxToolCalls = limit;
            return this;
        }

        /**
         * Has further calls wait for a person's approval, such as those over an amount or those of an MCP tool. A tool that
         * is marked as needing approval always waits. If the rule throws, the call does not run.
         */
        public Builder requiringApprovalFor(BiPredicate<Turn, Part.ToolCall> rule) {
            this.needsApproval = rule;
            return this;
        }

        /** How long a call waits for its approval. The answer then goes on without it. By default it waits for ever. */
        public Builder approvalTimeout(Duration timeout) {
            this.approvalTimeout = timeout;
            return this;
        }

        /** What becomes of a page's question while an answer is running. By default it is queued. */
        public Builder duringAnswer(DuringAnswer choice) {
            this.duringAnswer = choice;
            return this;
        }

        /** When to ask the agent again after it fails. By default twice, after about 0.5 s and 1 s. */
        public Builder retry(Retry retry) {
            this.retry = retry;
            return this;
        }

        /** How many messages the agent gets at most, besides the answer so far. 50 by default. */
        public Builder historyLimit(int messages) {
            this.historyLimit = messages;
            return this;
        }

        /**
         * How much text and tool JSON the agent gets at most. The oldest turns are left out to fit, but never the last.
         * 1 MB by default, which is about 250,000 tokens.
         */
        public Builder historySize(DataSize size) {
            this.historySize = size;
            return this;
        }

        /**
         * How long the model of a Spring AI or LangChain4j agent may say nothing, before its call is given up and retried.
         * Five minutes by default, since some models think that long. It does not limit a tool.
         */
        public Builder silenceTimeout(Duration timeout) {
            this.silenceTimeout = timeout;
            return this;
        }

        /**
         * If an answer's node dies or shuts down, another node has this long to take it over and retry its last step.
         *
         * <p>The agent then has {@link Turn#user()} and {@link Turn#request()}, but no security context.
         */
        public Builder handingOverWithin(Duration grace) {
            this.handOverGrace = grace;
            return this;
        }

        /** A chat that begins from now on is gone once nobody has read or written it for this long. */
        public Builder expiringWhenIdle(Duration ttl) {
            this.idleTtl = ttl;
            return this;
        }

        /**
         * How long after its end an answer is still sent to a page that resumes. It must cover the time from a page's
         * loading of the history to its resume. One minute by default.
         */
        public Builder replayWindow(Duration window) {
            this.replayWindow = window;
            return this;
        }

        /** The largest request body. A question's text may take a quarter of it. 4 MB by default. */
        public Builder maxRequestSize(DataSize size) {
            this.maxRequestSize = size;
            return this;
        }

        /** What comes before {@code /chat} and {@code /ag-ui} in the routes. {@code /api} by default. */
        public Builder basePath(String path) {
            this.basePath = path;
            return this;
        }

        /**
         * Says which user a signed-in caller is, as in {@code new ChatUser(principal.getName(), tenant)}. By default it is
         * {@link ChatUser#of}. It runs on a thread that may block, and has the request's context.
         */
        public Builder identifyingUsers(BiFunction<Principal, HttpHeaders, ChatUser> users) {
            this.users = requireNonNull(users, "users");
            return this;
        }

        /**
         * Runs before each request that would start the agent, also after an approval or the page's tools, and before anything is stored.
         * To refuse, as for a quota, throw a {@code ResponseStatusException}: the page gets its status, headers and
         * reason. It is not called for a stop, a reload, a retry of the agent or a call of {@link ChatAnswers}.
         *
         * <p>A request that then loses a race is checked again, or starts nothing. So count in {@link #afterAnswer}.
         */
        public Builder beforeAnswer(Consumer<Turn> check) {
            this.beforeAnswer = requireNonNull(check, "check");
            return this;
        }

        /**
         * Is told of each answer's end, at least once and on any node, also after a crash or if the chat has been deleted.
         * If it throws, it is told again later. Up to four calls run at once on a node, in no promised order.
         */
        public Builder afterAnswer(Consumer<EndedAnswer> listener) {
            this.afterAnswer = requireNonNull(listener, "listener");
            return this;
        }

        /** The largest file that a page may send. 25 MB by default. */
        public Builder maxFileSize(DataSize size) {
            this.maxFileSize = size;
            return this;
        }

        /**
         * The media types of the files that a page may send, such as {@code image/*}. With none, it may send no file. By
         * default they are images, audio, video, text, PDF and JSON.
         */
        public Builder fileTypes(String... types) {
            this.fileTypes = MediaType.parseMediaTypes(List.of(types));
            return this;
        }

        /**
         * How much memory a node's request bodies, prompts and history responses may take together. A request that finds
         * no room within five seconds gets 503. A quarter of the heap by default.
         */
        public Builder memory(DataSize size) {
            this.memory = size;
            return this;
        }

        /** The chat, to return from a {@code @Bean} method. */
        public Chat build() {
            return new Chat(
                    agent,
                    access,
                    retry,
                    historyLimit,
                    handOverGrace,
                    idleTtl,
                    replayWindow,
                    maxRequestSize,
                    basePath,
                    users,
                    beforeAnswer,
                    afterAnswer,
                    maxFileSize,
                    fileTypes,
                    memory,
                    historySize,
                    silenceTimeout,
                    tools,
                    maxToolCalls,
                    needsApproval,
                    approvalTimeout,
                    duringAnswer);
        }
    }
}
