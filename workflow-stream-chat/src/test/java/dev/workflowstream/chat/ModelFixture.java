package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.Reply;
import dev.workflowstream.chat.providers.Wire;
import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import reactor.core.publisher.Flux;
import reactor.util.retry.Retry;
import tools.jackson.databind.JsonNode;

/**
 * A node for a whole class. Each test has its own mock, client, tools and chat, and fails if a request breaks one of the
 * provider's rules.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ModelFixture {

    static final String OSLO = "{\"city\":\"Oslo\"}";
    static final String ROME = "{\"city\":\"Rome\"}";

    private final Apps apps = new Apps();
    private final HotSwappableTargetSource agent = new HotSwappableTargetSource((ChatAgent) turn -> Flux.empty());
    private ChatNode impatient;

    ChatNode node;
    ChatPage page;
    MockProvider model;
    TripTools tools;

    abstract Wire wire();

    /**
     * An agent on a client of {@link #model}, with {@link #tools} and the page's tool {@code confirm}.
     *
     * @param timeout the client's own, or null for its default
     */
    abstract ChatAgent agent(Duration timeout);

    @BeforeAll
    void start() {
        node = start(apps, ChatNode.Server.TOMCAT, chat -> chat);
    }

    @AfterAll
    void stop() {
        apps.close();
    }

    @BeforeEach
    void openPage() throws IOException {
        tools = new TripTools();
        connectTo(wire());
    }

    /** An answer that a failed test leaves running would be retried on the next test's model. */
    @AfterEach
    void closePage() throws IOException {
        node.page(page.chatId(), "owner").stop();
        closeModel();
    }

    private void closeModel() throws IOException {
        if (model != null) {
            List<String> complaints = model.complaints();
            model.close();
            model = null;
            assertThat(complaints).isEmpty();
        }
    }

    /** Begins a new chat with another server. */
    void connectTo(Wire wire) throws IOException {
        closeModel();
        model = new MockProvider(wire);
        answerWith(agent(null));
        page = node.page(ChatFixture.newName(), "owner");
    }

    /** Moves the page to a node that waits only a second for a silent model. */
    void shortenSilence() {
        if (impatient == null) {
            impatient = start(apps, ChatNode.Server.TOMCAT, chat -> chat.silenceTimeout(Duration.ofSeconds(1)));
        }
        page = impatient.page(page.chatId(), "owner");
    }

    void answerWith(ChatAgent next) {
        agent.swap(next);
    }

    /** The chat retries as often as by default, but without the pauses. */
    ChatNode start(Apps owner, ChatNode.Server server, UnaryOperator<Chat.Builder> options, Object... parts) {
        Chat.Builder chat = Chat.builder(ProxyFactory.getProxy(ChatAgent.class, agent), ChatAccess.owner())
                .retry(Retry.fixedDelay(2, Duration.ofMillis(1)));
        return server.start(owner, options.apply(chat).build(), parts);
    }

    /** Asks a question, and leaves the response to be read. */
    Response begin(String question, Reply... replies) {
        model.script(replies);
        return page.ask(ChatFixture.newName(), question);
    }

    /** Asks a question, and reads the response to its end. */
    Response ask(String question, Reply... replies) {
        Response response = begin(question, replies);
        response.events();
        return response;
    }

    /** The last message, as a page that loads the history gets it. */
    JsonNode answer() {
        JsonNode messages = page.messages("");
        return messages.get(messages.size() - 1);
    }

    /** The answer's state, then its failure's code if it has one, then its text, as in {@code FAILED FILTERED: Half}. */
    String outcome() {
        JsonNode answer = answer();
        String state = answer.at("/metadata/state").asString() + " "
                + answer.at("/metadata/failure").asString("");
        return state.strip() + ": " + String.join("", values(parts("text"), "text"));
    }

    /** The answer's parts whose type begins like this. */
    List<JsonNode> parts(String type) {
        return ofType(type, answer().path("parts").valueStream().toList());
    }

    static List<JsonNode> ofType(String type, List<JsonNode> items) {
        return items.stream()
                .filter(item -> item.path("type").asString().startsWith(type))
                .toList();
    }

    /** A string as it is, and anything else as JSON. */
    static List<String> values(List<JsonNode> items, String field) {
        return items.stream()
                .map(item -> item.path(field))
                .map(value -> value.isString() ? value.asString() : value.toString())
                .toList();
    }
}
