package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.internal.answering.Desk;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.chat.internal.live.Watchers;
import dev.workflowstream.spi.web.Plan;
import java.util.List;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.node.ObjectNode;

/** The chat's routes, for either web stack. */
public final class ChatRoutes {

    private static final int PATIENCE = 8;

    /** The agent that CopilotKit's components use unless they are given another. */
    private static final String COPILOT = "default";

    private final List<Route> all;
    private final Room room;
    private final long patience;

    public ChatRoutes(Chat chat, ChatStore store, Desk desk, Room room, Watchers watchers) {
        this.room = room;
        this.patience = Math.max(
                PATIENCE * chat.maxRequestSize().toBytes(),
                2 * chat.maxFileSize().toBytes());
        Gate gate = new Gate(chat, store.transcripts());
        TurnRoutes turns = new TurnRoutes(chat, gate, store, desk);
        HistoryRoutes history = new HistoryRoutes(chat, gate, store);
        FileRoutes files = new FileRoutes(chat, gate, store.transcripts());
        EventRoutes events = new EventRoutes(chat, gate, watchers);
        String chats = chat.basePath() + "/chat";
        String agUi = chat.basePath() + "/ag-ui";
        // What CopilotKit's page asks of its runtime, so that an app needs no Node.js server in between.
        String copilotKit = chat.basePath() + "/copilotkit";
        String copilot = copilotKit + "/agent/" + COPILOT;
        all = List.of(
                Route.withBody(HttpMethod.POST, chats, turns::submitAiSdk),
                Route.withBody(HttpMethod.POST, agUi, turns::submitAgUi),
                Route.of(HttpMethod.GET, chats + "/{id}/stream", turns::resume),
                Route.of(HttpMethod.POST, chats + "/{id}/stop", turns::stop),
                Route.of(HttpMethod.DELETE, chats + "/{id}/queue/{question}", turns::withdraw),
                Route.of(HttpMethod.GET, chats + "/{id}/messages", history::aiSdkMessages),
                Route.of(HttpMethod.GET, chats + "/{id}/events", events::events),
                Route.of(HttpMethod.GET, agUi + "/{id}/messages", history::agUiMessages),
                Route.of(HttpMethod.GET, chats, history::list),
                Route.withBody(HttpMethod.PATCH, chats + "/{id}", history::rename),
                Route.of(HttpMethod.DELETE, chats + "/{id}", history::delete),
                Route.withBody(HttpMethod.POST, chats + "/{id}/files", files::upload),
                Route.of(HttpMethod.GET, chats + "/{id}/files/{file}", files::download),
                Route.of(HttpMethod.GET, copilotKit + "/info", call -> copilotKitInfo()),
                Route.withBody(HttpMethod.POST, copilot + "/run", turns::submitAgUi),
                Route.withBody(HttpMethod.POST, copilot + "/connect", turns::connectAgUi),
                Route.of(HttpMethod.POST, copilot + "/stop/{id}", turns::stop));
    }

    List<Route> all() {
        return all;
    }

    Room.Lease newLease() {
        return room.lease();
    }

    Plan plan(Route route, Call call) {
        return route.plan(call, patience);
    }

    /** It is the same for everybody and tells of no chat, so it needs no access rule. */
    private static Plan copilotKitInfo() {
        ObjectNode info = Json.object().put("mode", "sse").put("telemetryDisabled", true);
        info.putObject("agents").putObject(COPILOT).put("name", COPILOT).put("description", "");
        return Route.json(HttpStatus.OK, info);
    }
}
