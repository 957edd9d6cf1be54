package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Reply;
import dev.workflowstream.faults.ChatPage.Response;
import dev.workflowstream.faults.Conversation.Kind;
import dev.workflowstream.faults.Conversation.Sight;
import dev.workflowstream.faults.Conversation.Turn;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Users who chat on any node of a {@link Fleet}, and who try each other's chats. Any thread may call. */
final class ChatWorkload {

    static final String ASK = "ask";
    static final String STOP = "stop";
    static final String DELETE = "delete";

    /** Longer than a node drains. */
    private static final int LONG_ANSWER = 800;

    /** A conflict may last until the lease of a dead node's answer has run out. */
    private static final Duration CONFLICT = Fleet.LEASE.multipliedBy(3);

    final Queue<ChatChecker.Failover> failovers = new ConcurrentLinkedQueue<>();

    /** Those whose first turn is over. */
    final List<Conversation> conversations = new CopyOnWriteArrayList<>();

    final Queue<WatchChecker.Watch> watches = new ConcurrentLinkedQueue<>();

    private final Queue<Sight> lists = new ConcurrentLinkedQueue<>();
    private final AtomicInteger names = new AtomicInteger();
    private final Fleet fleet;

    ChatWorkload(Fleet fleet) {
        this.fleet = fleet;
    }

    static String user(int number) {
        return "user" + number;
    }

    /** One chat of a few turns. */
    Void converse(String user, SplittableRandom random) throws Exception {
        Tab tab = new Tab(user);
        return watched(tab, () -> converse(tab, user, random));
    }

    /** The owner has a second device on the chat from before it exists, and so has somebody who may never read it. */
    private Void watched(Tab tab, Callable<Void> chatting) throws Exception {
        try (ChatWatcher owner = ChatWatcher.start(tab.page, fleet);
                ChatWatcher stranger = ChatWatcher.start(tab.page.as("stranger"), fleet)) {
            chatting.call();
            watches.add(owner.caughtUp());
            watches.add(stranger.soFar());
        }
        return null;
    }

    private Void converse(Tab tab, String user, SplittableRandom random) throws Exception {
        for (int turns = random.nextInt(2, 7); turns > 0; turns--) {
            Kind kind = tab.shown.isEmpty() || random.nextInt(3) > 0
                    ? Kind.ASK
                    : random.nextBoolean() ? Kind.EDIT : Kind.REGENERATE;
            int index = kind == Kind.ASK ? tab.shown.size() : 2 * random.nextInt(tab.shown.size() / 2);
            boolean stops = random.nextInt(6) == 0;
            Message question = kind == Kind.REGENERATE
                    ? tab.shown.get(index)
                    : Message.question(
                            kind == Kind.EDIT ? tab.shown.get(index).id() : newId(),
                            script(user, stops ? 40 : random.nextInt(2, 20)));
            if (!tab.send(kind, index, question, fleet.any(), stops, () -> {})) {
                return null;
            }
            Thread.sleep(random.nextInt(200));
        }
        look(tab.conversation, user, "rename", () -> tab.page.rename(fleet.any().url()));
        if (random.nextInt(3) == 0) {
            tab.delete();
        }
        return null;
    }

    /** A chat whose first answer this node cannot finish if it leaves, and which goes on elsewhere. */
    Void askAtLength(Program node, Runnable onceAnswering) throws Exception {
        Tab tab = new Tab(user(0));
        return watched(tab, () -> askAtLength(tab, node, onceAnswering));
    }

    private Void askAtLength(Tab tab, Program node, Runnable onceAnswering) throws Exception {
        if (tab.send(
                Kind.ASK, 0, Message.question(newId(), script(user(0), LONG_ANSWER)), node, false, onceAnswering)) {
            tab.send(Kind.ASK, 2, Message.question(newId(), script(user(0), 2)), fleet.any(), false, () -> {});
        }
        return null;
    }

    /** Looks at the user's list, and tries one route of a recent chat if that is another user's. */
    Void pry(String user, SplittableRandom random) throws Exception {
        Thread.sleep(100);
        String node = fleet.any().url();
        Instant began = Instant.now();
        lists.add(new Sight(user, "list", new ChatPage(user, "").list(node), began, Instant.now()));
        int count = conversations.size();
        Conversation target = count == 0 ? null : conversations.get(random.nextInt(Math.max(0, count - 6), count));
        if (target == null || target.page.user().equals(user)) {
            return null;
        }
        ChatPage page = target.page.as(user);
        switch (random.nextInt(6)) {
            case 0 -> look(target, user, "history", () -> page.history(node));
            case 1 -> look(target, user, "resume", () -> page.resume(node));
            case 2 -> look(target, user, STOP, () -> page.stop(node));
            case 3 -> look(target, user, "rename", () -> page.rename(node));
            case 4 -> look(target, user, DELETE, () -> page.delete(node));
            default ->
                look(target, user, ASK, () -> {
                    Reply reply = page.ask(node, List.of(Message.question(newId(), script(user, 2))));
                    reply.readAll();
                    return reply.soFar();
                });
        }
        return null;
    }

    /** Asks again while a repair or the end of a lease may still be due. Call it once the clients have stopped. */
    List<String> violations() throws Exception {
        Instant settled = Instant.now().plus(Fleet.LEASE.multipliedBy(2));
        List<Conversation> unsound = new ArrayList<>(conversations);
        List<String> violations = new ArrayList<>();
        do {
            violations.clear();
            Map<String, Set<String>> listed = new HashMap<>();
            for (Conversation conversation : List.copyOf(unsound)) {
                ChatPage page = conversation.page;
                List<String> found = ChatChecker.violations(
                        conversation,
                        failovers,
                        stored(conversation),
                        listed.computeIfAbsent(page.user(), unused -> everyChat(page))
                                .contains(page.chat()));
                violations.addAll(found);
                if (found.isEmpty()) {
                    unsound.remove(conversation);
                }
            }
        } while (!unsound.isEmpty() && Instant.now().isBefore(settled));
        lists.forEach(list -> violations.addAll(ChatChecker.violations(list)));
        watches.forEach(watch -> violations.addAll(WatchChecker.violations(watch)));
        return violations;
    }

    /** Empty if the owner no longer has the chat. */
    private List<Message> stored(Conversation conversation) {
        Response history = available(() -> conversation.page.history(fleet.any().url()));
        return history.status() == 403 || history.status() == 404 ? List.of() : history.messages();
    }

    private Set<String> everyChat(ChatPage page) {
        Set<String> chats = new HashSet<>();
        List<String> some = available(() -> page.list(fleet.any().url())).chats();
        while (chats.addAll(some)) {
            ChatPage oldest = new ChatPage(page.user(), some.get(some.size() - 1));
            some = available(() -> oldest.listOlder(fleet.any().url())).chats();
        }
        return chats;
    }

    static Response available(Callable<Response> request) {
        return Waits.patiently().until(request, response -> !isWorthRepeating(response.status()));
    }

    static boolean isWorthRepeating(int status) {
        return status == ChatPage.NO_RESPONSE || status >= 500;
    }

    List<Turn> turns() {
        return conversations.stream().flatMap(each -> each.turns.stream()).toList();
    }

    boolean hasFinishedATurnBegunAfter(Instant time) {
        return turns().stream()
                .anyMatch(turn -> turn.answer() != null && turn.began().isAfter(time));
    }

    /** The finished turns that a replica may have lacked, and that no limit excuses. */
    long turnsOwedARepair() {
        return turns().stream()
                .filter(turn -> turn.answer() != null
                        && failovers.stream().anyMatch(failover -> failover.reaches(turn) && !failover.excuses(turn)))
                .count();
    }

    String totals() {
        List<Turn> turns = turns();
        Map<String, Long> outcomes = turns.stream()
                .map(turn -> turn.kind() + " "
                        + (turn.answer() == null ? "refused" : turn.answer().state()))
                .collect(Collectors.groupingBy(outcome -> outcome, TreeMap::new, Collectors.counting()));
        Map<Integer, Long> tries = conversations.stream()
                .flatMap(each ->
                        each.sights.stream().filter(sight -> !sight.user().equals(each.page.user())))
                .collect(
                        Collectors.groupingBy(sight -> sight.response().status(), TreeMap::new, Collectors.counting()));
        return """
                chats: %d, of which %d were deleted, and %d had their id taken while it was free
                turns: %d %s, of which %d were sent again
                turns that a promoted replica may have lacked: %d had to be there, %d were excused
                lists read: %d; tries of another user's chat, by status: %s
                watchers: %d, which got %d events over %d connections
                """.formatted(
                conversations.size(),
                conversations.stream().filter(each -> each.deletion != null).count(),
                conversations.stream()
                        .filter(each -> ChatChecker.isTaken(each, failovers))
                        .count(),
                turns.size(),
                outcomes,
                turns.stream().filter(turn -> turn.requests() > 1).count(),
                turnsOwedARepair(),
                turns.stream()
                        .filter(turn -> failovers.stream().anyMatch(failover -> failover.excuses(turn)))
                        .count(),
                lists.size(),
                tries,
                watches.size(),
                watches.stream().mapToInt(watch -> watch.events().size()).sum(),
                watches.stream().mapToInt(WatchChecker.Watch::connections).sum());
    }

    private static Response look(Conversation conversation, String user, String route, Callable<Response> request)
            throws Exception {
        Instant began = Instant.now();
        Response response = request.call();
        conversation.sights.add(new Sight(user, route, response, began, Instant.now()));
        return response;
    }

    private Script script(String user, int length) {
        return new Script(user + "-" + names.incrementAndGet(), length, false);
    }

    private String newId() {
        return "id-" + names.incrementAndGet();
    }

    /** The owner's page of a new chat. One thread uses it. */
    private final class Tab {

        final ChatPage page;
        final Conversation conversation;
        final List<Message> shown = new ArrayList<>();

        Tab(String user) {
            page = new ChatPage(user, newId());
            conversation = new Conversation(page);
        }

        /**
         * Puts the question at this index, and repeats the request on any node until its answer ends. Returns false if
         * it is refused for good.
         */
        boolean send(Kind kind, int index, Message question, Program first, boolean stops, Runnable onceAnswering)
                throws Exception {
            String replaced = kind == Kind.ASK ? null : shown.get(index + 1).id();
            shown.subList(index, shown.size()).clear();
            shown.add(question);
            Instant began = Instant.now();
            List<Program> asked = new ArrayList<>();
            Map<String, List<Program>> writers = new HashMap<>();
            Message answer;
            for (Program node = first; ; node = fleet.any()) {
                asked.add(node);
                Instant sent = Instant.now();
                Reply reply = switch (kind) {
                    case ASK -> page.ask(node.url(), shown);
                    case EDIT -> page.edit(node.url(), shown);
                    case REGENERATE -> page.regenerate(node.url(), shown, replaced);
                };
                if (reply.read(1) != null) {
                    writers.putIfAbsent(reply.read(1).id(), List.copyOf(asked));
                    onceAnswering.run();
                    if (stops) {
                        look(
                                conversation,
                                page.user(),
                                STOP,
                                () -> page.stop(fleet.any().url()));
                    }
                }
                answer = reply.readAll();
                conversation.sights.add(new Sight(page.user(), ASK, reply.soFar(), sent, Instant.now()));
                if (answer != null && answer.state() != StreamState.OPEN) {
                    shown.add(answer);
                    break;
                }
                answer = null;
                boolean mayPass = reply.status == 409 && Instant.now().isBefore(began.plus(CONFLICT));
                if (reply.status != 200 && !mayPass && !isWorthRepeating(reply.status)) {
                    break;
                }
                Thread.sleep(100);
            }
            List<Program> nodes = answer == null ? asked : writers.get(answer.id());
            conversation.turns.add(new Turn(
                    kind,
                    question,
                    answer,
                    stops,
                    asked.size(),
                    began,
                    Instant.now(),
                    () -> nodes.stream()
                            .map(fleet::exitOf)
                            .min(Instant::compareTo)
                            .orElseThrow()));
            if (conversation.turns.size() == 1) {
                conversations.add(conversation);
            }
            return answer != null;
        }

        void delete() {
            Instant began = Instant.now();
            available(() -> look(
                    conversation,
                    page.user(),
                    DELETE,
                    () -> page.delete(fleet.any().url())));
            conversation.deletion = new Conversation.Deletion(began, Instant.now());
        }
    }
}
