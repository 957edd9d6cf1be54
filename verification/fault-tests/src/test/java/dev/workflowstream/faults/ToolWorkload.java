package dev.workflowstream.faults;

import static java.util.stream.Collectors.groupingBy;

import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Response;
import dev.workflowstream.faults.Errand.Act;
import dev.workflowstream.faults.ScriptedTools.Order;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A user who asks for tools without waiting for the answers, withdraws questions, and decides in two tabs. Any thread may call. */
final class ToolWorkload {

    private static final String USER = "payer";

    private final Map<ChatPage, List<Errand>> chats = new ConcurrentHashMap<>();
    private final AtomicInteger names = new AtomicInteger();
    private final Fleet fleet;
    private final ExecutorService threads;
    private final Collection<ChatChecker.Failover> failovers;

    ToolWorkload(Fleet fleet, ExecutorService threads, Collection<ChatChecker.Failover> failovers) {
        this.fleet = fleet;
        this.threads = threads;
        this.failovers = failovers;
    }

    /** One chat of up to three questions, of which the later ones are mostly queued. */
    Void converse(SplittableRandom random) throws Exception {
        ChatPage page = newChat();
        for (int i = random.nextInt(3); i >= 0; i--) {
            String tool = ScriptedTools.ALL.get(random.nextInt(3));
            Errand errand = ask(page, fleet.any(), tool, random.nextBoolean(), 0);
            if (chats.get(page).size() > 1 && random.nextInt(3) == 0) {
                withdraw(page, errand);
            }
        }
        return finish(page, random);
    }

    /** Returns once this node hangs in a tool of each kind, with one question queued behind it and one withdrawn. The tasks finish those chats. */
    List<Callable<Void>> burden(Program node, SplittableRandom random) throws Exception {
        List<Callable<Void>> rest = new ArrayList<>();
        List<Order> hanging = new ArrayList<>();
        for (String tool : ScriptedTools.ALL) {
            ChatPage page = newChat();
            Errand errand = ask(page, node, tool, false, node.process().pid());
            ask(page, node, tool, random.nextBoolean(), 0);
            withdraw(page, ask(page, node, tool, false, 0));
            hanging.add(errand.order());
            SplittableRandom own = random.split();
            rest.add(() -> finish(page, own));
        }
        Waits.until(() -> ScriptedTools.runs(fleet.journal).stream()
                .map(run -> run.call().input().order())
                .toList()
                .containsAll(hanging));
        return rest;
    }

    /** Call it once the clients have stopped. */
    List<String> violations(Database server) throws IOException {
        ToolChecker checker = checker(server);
        return chats.entrySet().stream()
                .flatMap(chat -> checker.violations(USER, chat.getValue(), history(chat.getKey())).stream())
                .toList();
    }

    /** The tools whose run was cut by the end of its node. */
    List<String> toolsCutOff() throws IOException {
        return ScriptedTools.runs(fleet.journal).stream()
                .filter(run -> run.process() == run.call().input().order().hangsIn())
                .map(run -> run.call().input().order().tool())
                .toList();
    }

    /** How many requests of each kind were acknowledged. */
    Map<Act, Long> acknowledged() {
        return errands()
                .flatMap(errand -> errand.requests().stream())
                .filter(Errand.Request::isAcknowledged)
                .collect(groupingBy(Errand.Request::act, TreeMap::new, Collectors.counting()));
    }

    String totals(Database server) throws IOException {
        ToolChecker checker = checker(server);
        return """
                questions for tools: %d, with these acknowledged requests: %s
                runs of tools: %d, of which %d hung until their node left, and %d were excused
                tools that ran again: %s
                """.formatted(
                errands().count(),
                acknowledged(),
                checker.journal().size(),
                toolsCutOff().size(),
                errands()
                        .flatMap(errand -> checker.runs(errand).stream().filter(run -> checker.excuses(errand, run)))
                        .count(),
                errands()
                        .filter(errand -> checker.runs(errand).size() > 1)
                        .collect(groupingBy(errand -> errand.order().tool(), Collectors.counting())));
    }

    private Stream<Errand> errands() {
        return chats.values().stream().flatMap(List::stream);
    }

    private ToolChecker checker(Database server) throws IOException {
        List<String> rows = server.sql().queryForList("select question from payment", String.class);
        return new ToolChecker(ScriptedTools.runs(fleet.journal), rows, failovers, fleet::exitOf);
    }

    private ChatPage newChat() {
        ChatPage page = new ChatPage(USER, "errands-" + names.incrementAndGet());
        chats.put(page, new CopyOnWriteArrayList<>());
        return page;
    }

    private Errand ask(ChatPage page, Program first, String tool, boolean needsApproval, long hangsIn)
            throws Exception {
        Errand errand = new Errand(new Order("q" + names.incrementAndGet(), tool, needsApproval, hangsIn));
        JsonNode question = Message.question(errand.order().question(), new Script(USER, 4, false))
                .toJson();
        chats.get(page).add(errand);
        repeat(errand, Act.ASK, first, node -> page.submit(node, question, Map.of("order", errand.order())));
        return errand;
    }

    private void withdraw(ChatPage page, Errand errand) throws InterruptedException {
        repeat(
                errand,
                Act.WITHDRAW,
                fleet.any(),
                node -> page.withdraw(node, errand.order().question()).status());
    }

    /** Decides whatever waits, until no answer is open. */
    private Void finish(ChatPage page, SplittableRandom random) throws Exception {
        Instant end = Instant.now().plus(Waits.PATIENCE.multipliedBy(2));
        for (boolean isOver = false; !isOver && Instant.now().isBefore(end); ) {
            Thread.sleep(200);
            isOver = true;
            for (JsonNode answer : history(page)) {
                boolean isOpen = answer.at("/metadata/state").asString("").equals("OPEN");
                JsonNode waiting = answer.path("parts")
                        .valueStream()
                        .filter(part -> part.path("state").asString("").startsWith("approval-"))
                        .findAny()
                        .orElse(null);
                if (!isOpen && waiting != null) {
                    decideInTwoTabs(page, answer, waiting, random);
                }
                isOver &= !isOpen && waiting == null;
            }
        }
        return null;
    }

    /** The tabs may disagree. An approval whose answer has failed is sent again. */
    private void decideInTwoTabs(ChatPage page, JsonNode answer, JsonNode part, SplittableRandom random)
            throws Exception {
        Errand errand = chats.get(page).stream()
                .filter(each -> each.order()
                        .question()
                        .equals(part.at("/input/order/question").asString()))
                .findAny()
                .orElseThrow();
        List<Callable<Void>> tabs = new ArrayList<>();
        for (int tab = 0; tab < 2; tab++) {
            boolean approves = random.nextInt(4) > 0;
            tabs.add(() -> repeat(
                    errand,
                    approves ? Act.APPROVE : Act.DENY,
                    fleet.any(),
                    node -> page.decide(node, answer, approves)));
        }
        for (Future<Void> tab : threads.invokeAll(tabs)) {
            tab.get();
        }
    }

    private interface Sending {
        int statusAt(String node) throws InterruptedException;
    }

    private Void repeat(Errand errand, Act act, Program first, Sending request) throws InterruptedException {
        for (Program node = first; ; node = fleet.any()) {
            Instant began = Instant.now();
            int status = request.statusAt(node.url());
            errand.requests().add(new Errand.Request(act, node.process().pid(), status, began, Instant.now()));
            if (!ChatWorkload.isWorthRepeating(status)) {
                return null;
            }
            Thread.sleep(100);
        }
    }

    private List<JsonNode> history(ChatPage page) {
        Response history = ChatWorkload.available(() -> page.history(fleet.any().url()));
        return history.status() == 404 ? List.of() : history.array().toList();
    }
}
