package dev.workflowstream.chat;

import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.langchain4j.agent.tool.ToolSpecifications;
import dev.langchain4j.mcp.McpToolExecutor;
import dev.langchain4j.mcp.client.DefaultMcpClient;
import dev.langchain4j.mcp.client.transport.http.StreamableHttpMcpTransport;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.DefaultToolExecutor;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.workflowstream.chat.langchain4j.LangChain4j;
import dev.workflowstream.chat.providers.McpServer;
import dev.workflowstream.chat.providers.OpenAiWire;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import dev.workflowstream.chat.springai.SpringAi;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.TestPostgres;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.mcp.AsyncMcpToolCallback;
import org.springframework.ai.mcp.SyncMcpToolCallback;
import org.springframework.ai.model.tool.ToolCallConfirmationPolicy;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.ai.tool.support.ToolDefinitions;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** What each mark on a tool does, on each library. A cut fails an attempt between a tool's effect and its result. */
@Tag("extended")
class ToolKindsTest extends ModelFixture {

    enum Library {
        SPRING_AI,
        LANGCHAIN4J
    }

    private final List<String> keys = new CopyOnWriteArrayList<>();
    private final BankTools bank = new BankTools(this::pay);
    private volatile ChatNode paying;
    private volatile Runnable afterPaying;

    @Override
    Wire wire() {
        return new OpenAiWire();
    }

    @Override
    ChatAgent agent(Duration timeout) {
        return agent(Library.SPRING_AI, bank);
    }

    @BeforeEach
    void openAccount() {
        keys.clear();
        afterPaying = () -> {};
        payOn(node);
    }

    @ParameterizedTest
    @CsvSource({
        "SPRING_AI, ordinary, 1, output-error",
        "SPRING_AI, idempotent, 2, output-available",
        "SPRING_AI, transactional, 1, output-available",
        "LANGCHAIN4J, ordinary, 1, output-error",
        "LANGCHAIN4J, idempotent, 2, output-available",
        "LANGCHAIN4J, transactional, 1, output-available"
    })
    void aMarkDecidesWhatFollowsACutAlsoBehindAProxy(Library library, String tool, int runs, String state) {
        for (Object tools : List.of(bank, proxied())) {
            openAccount();
            answerWith(cutOnce(agent(library, tools)));

            call(tool);

            assertThat(states()).containsExactly(state);
            assertThat(keys).hasSize(runs).containsOnly(keys.get(0));
            assertThat(payments()).isEqualTo(runs);
            assertThat(outcome()).isEqualTo("COMPLETED: Done");
            assertThat(model.lastRequest().results().get(0)).contains(tool.equals("ordinary") ? "unknown" : "paid");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anExceptionRollsATransactionalToolBack(Library library) {
        afterPaying = () -> {
            throw new ToolFailure("No funds");
        };
        for (Object tools : List.of(bank, proxied())) {
            answerWith(agent(library, tools));

            call("transactional");

            assertThat(values(parts("tool-"), "errorText")).containsExactly("No funds");
            assertThat(payments()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCommitThatBreaksADeferredConstraintFailsTheTool(Library library) {
        answerWith(agent(library, proxied()));
        afterPaying = this::insert;

        call("transactional");

        assertFailedOnceWithoutPaying();
    }

    @Test
    void aToolThatSwallowsAnErrorOfItsTransactionFails() {
        afterPaying = () -> assertThatThrownBy(() -> paying.query("select 1 / 0"));

        call("transactional");

        assertFailedOnceWithoutPaying();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRANSACTION_REPEATABLE_READ", "TRANSACTION_SERIALIZABLE"})
    void aToolWithASnapshotCommitsThoughItsAnswerItsChatAndItsLeaseChangeMeanwhile(String isolation) {
        try (Apps apps = new Apps()) {
            payOn(start(
                    apps,
                    ChatNode.Server.TOMCAT,
                    chat -> chat,
                    "spring.datasource.hikari.transaction-isolation=" + isolation,
                    "workflow.stream.lease-time=3s"));
            afterPaying = () -> {
                ToolInvocation.current().progress("half");
                await().until(() -> !parts("data-progress").isEmpty());
                assertThat(page.rename("Paying").status).isLessThan(300);
                Callable<Object> lease =
                        () -> paying.query("select renewed_at from {schema}.stream where state = 'OPEN'");
                Object before = await().until(lease, any -> true);
                await().until(lease, now -> !now.equals(before));
            };

            call("transactional");

            assertThat(states()).containsExactly("output-available");
            assertThat(keys).hasSize(1);
            assertThat(payments()).isEqualTo(1);
        }
    }

    @Test
    void aStopRollsBackAToolWhoseSnapshotIsOlder() {
        try (Apps apps = new Apps()) {
            payOn(start(
                    apps,
                    ChatNode.Server.TOMCAT,
                    chat -> chat,
                    "spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ"));
            CompletableFuture<Integer> ended = new CompletableFuture<>();
            afterPaying = () -> {
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCompletion(int status) {
                        ended.complete(status);
                    }
                });
                // Its own node has not heard of this, as after a pause.
                CompletableFuture.runAsync(
                                () -> paying.update(
                                        "update {schema}.stream set state = 'CANCELLED', ended_at = now() where state = 'OPEN'"))
                        .join();
            };

            begin("Pay", calling("transactional", "{}"), saying("Done"));

            assertThat(ended.join()).isEqualTo(TransactionSynchronization.STATUS_ROLLED_BACK);
            assertThat(payments()).isZero();
        }
    }

    @Test
    void aTransactionManagerOfAnotherDataSourceRunsNoTool() {
        try (HikariDataSource other = TestPostgres.pool(1);
                Apps apps = new Apps()) {
            ApplicationContextInitializer<GenericApplicationContext> manager = context ->
                    context.registerBean(JdbcTransactionManager.class, () -> new JdbcTransactionManager(other));
            payOn(start(apps, ChatNode.Server.TOMCAT, chat -> chat, manager));

            ask("Pay", calling("transactional", "{}"));

            assertThat(keys).isEmpty();
            assertThat(paying.bean(ChatHistory.class)
                            .latest(page.chatId(), 1)
                            .get(0)
                            .failure()
                            .reason())
                    .contains("for the chat's DataSource");
        }
    }

    @ParameterizedTest
    @CsvSource({"SPRING_AI, true", "SPRING_AI, false", "LANGCHAIN4J, true", "LANGCHAIN4J, false"})
    void aToolBehindAProxyStillNeedsApproval(Library library, boolean approved) {
        answerWith(agent(library, proxied()));

        ask("Pay", calling("approved", "{}"));

        assertWaitsAndObeys(approved);
    }

    @ParameterizedTest
    @EnumSource
    void aProxyAroundTheLibrarysOwnToolObjectHidesNoMark(Library library) throws Exception {
        Method method = BankTools.class.getMethod("approved");
        Object tool = library == Library.SPRING_AI
                ? ProxyFactory.getProxy(
                        ToolCallback.class,
                        new HotSwappableTargetSource(MethodToolCallback.builder()
                                .toolDefinition(ToolDefinitions.from(method))
                                .toolMethod(method)
                                .toolObject(bank)
                                .build()))
                : AiServiceTool.builder()
                        .toolSpecification(ToolSpecifications.toolSpecificationFrom(method))
                        .toolExecutor((ToolExecutor) new ProxyFactory(new DefaultToolExecutor(bank, method)).getProxy())
                        .build();
        answerWith(agent(library, tool));

        ask("Pay", calling("approved", "{}"));

        assertWaitsAndObeys(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void springAisOwnMarkAsksForApproval(boolean approved) {
        ask("Pay", calling("confirmed", "{}"));

        assertWaitsAndObeys(approved);
    }

    @ParameterizedTest
    @CsvSource({"ordinary, true", "ordinary, false", "transactional, true", "transactional, false"})
    void aManagersOwnPolicyAsksForApproval(String tool, boolean approved) {
        ToolCallingManager manager = ToolCallingManager.builder()
                .toolCallConfirmationPolicy(ToolCallConfirmationPolicy.forTools(tool))
                .build();
        answerWith(SpringAi.agent(springAi()
                .defaultTools(bank)
                .defaultAdvisors(
                        ToolCallingAdvisor.builder().toolCallingManager(manager).build())
                .build()));

        ask("Pay", calling(tool, "{}"));

        assertWaitsAndObeys(approved);
    }

    @ParameterizedTest
    @EnumSource
    void anMcpToolRunsAgainOnlyIfItsServerSaysThatItMay(Library library) throws Exception {
        String[] hints = {"idempotentHint", "readOnlyHint", "destructiveHint"};
        try (McpServer server = new McpServer(hints);
                var spring = McpClient.sync(HttpClientStreamableHttpTransport.builder(server.url())
                                .build())
                        .build();
                var langChain4j = DefaultMcpClient.builder()
                        .transport(StreamableHttpMcpTransport.builder()
                                .url(server.url() + "/mcp")
                                .build())
                        .build()) {
            Stream<?> tools = library == Library.SPRING_AI
                    ? spring.listTools().tools().stream()
                            .map(tool -> SyncMcpToolCallback.builder()
                                    .mcpClient(spring)
                                    .tool(tool)
                                    .prefixedToolName(tool.name())
                                    .build())
                    : langChain4j.listTools().stream()
                            .map(tool -> AiServiceTool.builder()
                                    .toolSpecification(tool)
                                    .toolExecutor(new McpToolExecutor(langChain4j))
                                    .build());
            ChatAgent agent = agent(library, tools.toArray());

            for (String hint : hints) {
                answerWith(cutOnce(agent));
                call(hint);
            }

            assertThat(server.calls)
                    .containsExactly(
                            "idempotentHint", "idempotentHint", "readOnlyHint", "readOnlyHint", "destructiveHint");
        }
    }

    @Test
    void springAisAsynchronousMcpToolHasItsServersHintsToo() throws Exception {
        try (McpServer server = new McpServer("idempotentHint", "destructiveHint")) {
            var client = McpClient.async(HttpClientStreamableHttpTransport.builder(server.url())
                            .build())
                    .build();
            try {
                Stream<?> tools = client.listTools().block().tools().stream()
                        .map(tool -> AsyncMcpToolCallback.builder()
                                .mcpClient(client)
                                .tool(tool)
                                .prefixedToolName(tool.name())
                                .build());
                ChatAgent agent = agent(Library.SPRING_AI, tools.toArray());
                for (String hint : List.of("idempotentHint", "destructiveHint")) {
                    answerWith(cutOnce(agent));
                    call(hint);
                }
            } finally {
                client.close();
            }

            assertThat(server.calls).containsExactly("idempotentHint", "idempotentHint", "destructiveHint");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ordinary", "transactional"})
    void aToolThatAWrapperHidesRunsOnceAndStaysHidden(String tool) {
        ChatAgent inner = agent(null);
        answerWith(turn -> Flux.<Part>from(inner.answer(turn)).filter(part -> !isOfATool(part)));

        call(tool);

        assertThat(outcome()).isEqualTo("COMPLETED: Done");
        assertThat(states()).isEmpty();
        assertThat(payments()).isEqualTo(1);
        assertThat(paying.query("select key from {schema}.stored_result where chat_id = ?", page.chatId()))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"ordinary, output-error", "transactional, output-available"})
    void aToolThatAWrapperHidesIsInTheHistoryAfterACut(String tool, String state) {
        ChatAgent inner = cutOnce(agent(null));
        answerWith(turn -> Flux.<Part>from(inner.answer(turn)).filter(part -> !isOfATool(part)));

        call(tool);

        assertThat(outcome()).isEqualTo("COMPLETED: Done");
        assertThat(states()).containsExactly(state);
        assertThat(payments()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ordinary", "transactional"})
    void aToolWhoseCallAWrapperHoldsBackIsInTheHistoryOnce(String tool) {
        ChatAgent inner = agent(null);
        answerWith(turn -> Flux.<Part>from(inner.answer(turn)).collectList().flatMapIterable(all -> all));

        call(tool);

        assertThat(outcome()).isEqualTo("COMPLETED: Done");
        assertThat(states()).containsExactly("output-available");
        assertThat(payments()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"ordinary, output-error", "transactional, output-available"})
    void aToolWhoseCallAWrapperHoldsBackIsInTheHistoryAfterACut(String tool, String state) {
        ChatAgent inner = cutOnce(agent(null));
        answerWith(turn -> Flux.<Part>from(inner.answer(turn)).collectList().flatMapIterable(all -> all));

        call(tool);

        assertThat(outcome()).isEqualTo("COMPLETED: Done");
        assertThat(states()).containsExactly(state);
        assertThat(payments()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAgentThatRunsAToolItselfIsHeldUntilTheCallIsCommitted(boolean mayNotBlock) {
        Flux<Part> call = Flux.just(Part.ToolCall.of("c", "own", Map.of()));
        Mono<Part> tool = Mono.fromCallable(() -> Part.ToolResult.of(
                "c",
                node.query(
                                "select next_index from {schema}.stream_head where name like ?",
                                "chat:" + page.chatId() + "/%")
                        .get(0)
                        .get("next_index")));
        answerWith(turn -> (mayNotBlock ? call.subscribeOn(Schedulers.parallel()) : call).concatWith(tool));

        ask("Pay");

        assertThat(values(parts("tool-"), "output"))
                .as("the chunks that the tool found")
                .containsExactly("2");
    }

    private void assertWaitsAndObeys(boolean approved) {
        assertThat(states()).containsExactly("approval-requested");
        assertThat(keys).isEmpty();
        model.script(saying("Done"));

        page.decide(answer(), approved).events();

        assertThat(states()).containsExactly(approved ? "output-available" : "output-denied");
        assertThat(payments()).isEqualTo(approved ? 1 : 0);
        assertThat(outcome()).isEqualTo("COMPLETED: Done");
    }

    private void assertFailedOnceWithoutPaying() {
        assertThat(values(parts("tool-"), "errorText")).containsExactly("The tool failed.");
        assertThat(keys).hasSize(1);
        assertThat(payments()).isZero();
        assertThat(outcome()).isEqualTo("COMPLETED: Done");
    }

    private static ChatAgent cutOnce(ChatAgent agent) {
        AtomicBoolean isCut = new AtomicBoolean();
        return turn -> Flux.<Part>from(agent.answer(turn)).doOnNext(part -> {
            if (part instanceof Part.ToolResult && isCut.compareAndSet(false, true)) {
                throw new IllegalStateException("cut");
            }
        });
    }

    private static boolean isOfATool(Part part) {
        return part instanceof Part.ToolInput || part instanceof Part.ToolCall || part instanceof Part.ToolResult;
    }

    private ChatAgent agent(Library library, Object... tools) {
        return library == Library.SPRING_AI
                ? SpringAi.agent(springAi().defaultTools(tools).build())
                : LangChain4j.agent(
                        OpenAiStreamingChatModel.builder()
                                .baseUrl(model.url() + "/v1")
                                .apiKey("none")
                                .modelName("mock")
                                .build(),
                        tools);
    }

    private ChatClient.Builder springAi() {
        return ChatClient.builder(SpringAiClients.openAi(model, null, node.app().context()));
    }

    private Object proxied() {
        ProxyFactory factory = new ProxyFactory(bank);
        factory.addAdvice(new TransactionInterceptor(
                node.bean(TransactionManager.class), new AnnotationTransactionAttributeSource()));
        return factory.getProxy();
    }

    private void payOn(ChatNode next) {
        next.update("""
                create table if not exists {schema}.payment
                (chat_id text, run int, unique (chat_id, run) deferrable initially deferred)""");
        paying = next;
        page = next.page(ChatFixture.newName(), "owner");
    }

    private void pay() {
        keys.add(ToolInvocation.current().key());
        insert();
        afterPaying.run();
    }

    private void insert() {
        paying.update("insert into {schema}.payment values (?, ?)", page.chatId(), keys.size());
    }

    private int payments() {
        return paying.query("select 1 from {schema}.payment where chat_id = ?", page.chatId())
                .size();
    }

    private void call(String tool) {
        ask("Pay", calling(tool, "{}"), saying("Done"));
    }

    private List<String> states() {
        return values(parts("tool-"), "state");
    }
}
