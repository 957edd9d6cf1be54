package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Response;
import dev.workflowstream.testing.ChatView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Plays the events that a {@link ChatWatcher} got. No fault excuses anything here, as a snapshot can always mend it. */
final class WatchChecker {

    /**
     * What one device was sent.
     *
     * @param statuses those of its responses
     * @param history what the chat had in the end, or null if its user could not read that
     */
    record Watch(ChatPage page, List<String> events, Set<Integer> statuses, int connections, List<Message> history) {}

    private final ChatView view = new ChatView();
    private final List<String> violations = new ArrayList<>();

    /** It stops at the first event that is wrong. */
    private WatchChecker(Watch watch) {
        for (int i = 0; i < watch.events().size() && violations.isEmpty(); i++) {
            play(JsonMapper.shared().readTree(watch.events().get(i)));
        }
    }

    static boolean isBehind(Watch watch) {
        WatchChecker checker = new WatchChecker(watch);
        return checker.violations.isEmpty()
                && watch.history() != null
                && !checker.shown().equals(watch.history());
    }

    static List<String> violations(Watch watch) {
        WatchChecker checker = new WatchChecker(watch);
        List<String> violations = checker.violations;
        if (isBehind(watch)) {
            violations.add("behind: a watcher shows " + checker.shown() + " for " + watch.history());
        }
        Stream.concat(
                        Stream.of(new Response(200, String.join("\n", watch.events()))),
                        watch.statuses().stream().map(status -> new Response(status, "")))
                .map(response ->
                        new Conversation.Sight(watch.page().user(), "events", response, Instant.MIN, Instant.MAX))
                .forEach(sight -> violations.addAll(ChatChecker.violations(sight)));
        return violations.stream().map(each -> each + " (" + watch.page() + ")").toList();
    }

    private void play(JsonNode event) {
        Map<String, String> before = new HashMap<>();
        shown().forEach(message -> before.put(message.id(), message.text()));
        try {
            view.apply(event);
        } catch (IllegalStateException e) {
            violations.add("unfit: " + e.getMessage());
        }
        String type = event.path("type").asString();
        boolean mayRewind = Set.of("snapshot", "cut").contains(type);
        // Messages are removed oldest first, so an answer may be without its question until the next event.
        boolean isPaired = !type.equals("removed");
        List<Message> shown = shown();
        for (int i = 1; i < shown.size(); i++) {
            Message question = shown.get(i - 1);
            Message answer = shown.get(i);
            if (!mayRewind && !answer.text().startsWith(before.getOrDefault(answer.id(), ""))) {
                violations.add("rewound: " + event + " gives " + answer);
            } else if (answer.state() == StreamState.OPEN
                    && isPaired
                    && question.isQuestion()
                    && !Script.of(question.text()).answer().startsWith(answer.text())) {
                violations.add("garbled: " + event + " gives " + answer);
            }
        }
    }

    private List<Message> shown() {
        return view.messages().stream().map(Message::of).toList();
    }
}
