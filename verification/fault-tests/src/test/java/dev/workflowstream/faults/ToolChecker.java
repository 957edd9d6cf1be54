package dev.workflowstream.faults;

import static dev.workflowstream.faults.ScriptedTools.ORDINARY;
import static dev.workflowstream.faults.ScriptedTools.TRANSACTIONAL;

import dev.workflowstream.faults.ChatChecker.Failover;
import dev.workflowstream.faults.Errand.Act;
import dev.workflowstream.faults.ScriptedTools.Run;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Compares a chat's {@link Errand}s with its history, the tools' journal and their rows. Only an asynchronous failover
 * excuses anything that a tool did.
 *
 * @param rows the question of each row
 * @param exits when a process exited, or {@link Instant#MAX}
 */
record ToolChecker(List<Run> journal, List<String> rows, Collection<Failover> failovers, LongFunction<Instant> exits) {

    /** The errands are in the order in which they were asked. */
    List<String> violations(String owner, List<Errand> errands, List<JsonNode> history) {
        List<String> ids =
                history.stream().map(message -> message.path("id").asString()).toList();
        List<String> violations = new ArrayList<>();
        int last = -1;
        for (Errand errand : errands) {
            int index = ids.indexOf(errand.order().question());
            JsonNode answer = index < 0 ? MissingNode.getInstance() : history.get(index + 1);
            Map<String, Boolean> broken = ofTool(owner, errand, answer);
            boolean mayBeLost = errand.sent(Act.ASK).anyMatch(request -> mayBeLost(errand, request));
            broken.put("duplicate", index != ids.lastIndexOf(errand.order().question()));
            broken.put("open", answer.at("/metadata/state").asString("").equals("OPEN"));
            broken.put(
                    "out of order",
                    index >= 0
                            && index < last
                            && errands.stream()
                                    .noneMatch(
                                            each -> each.sent(Act.ASK).anyMatch(request -> mayBeLost(each, request))));
            broken.put(
                    "lost",
                    index < 0
                            && !mayBeLost
                            && errand.sent(Act.ASK).anyMatch(Errand.Request::isAcknowledged)
                            && errand.sent(Act.WITHDRAW).allMatch(request -> request.status() == 409));
            broken.put(
                    "revived",
                    index >= 0
                            && errand.sent(Act.WITHDRAW)
                                    .anyMatch(request ->
                                            request.isAcknowledged() && !withdrawalMayBeLost(errand, request)));
            broken.put(
                    "server error",
                    errand.requests().stream().anyMatch(each -> each.status() >= 500 && each.status() != 503));
            broken.forEach((rule, isBroken) -> {
                if (isBroken) {
                    violations.add(rule + ": " + errand + " has " + answer + " and ran as " + runs(errand));
                }
            });
            last = Math.max(last, index);
        }
        return violations;
    }

    List<Run> runs(Errand errand) {
        return journal.stream()
                .filter(run -> run.call().input().order().equals(errand.order()))
                .toList();
    }

    /**
     * Whether the replica may have lacked the run's record for good. The node repairs that, unless it exits first, has
     * forgotten the answer, or is forestalled by another takeover or by a request that its user sends again.
     */
    boolean excuses(Errand errand, Run run) {
        return lagging(run)
                .anyMatch(failover ->
                        exits.apply(run.process()).isBefore(failover.time().plus(ChatChecker.REPAIR))
                                || run.time().plus(Fleet.LEASE).isBefore(failover.time())
                                || mayHaveLostTakeover(failover, errand, run)
                                || errand.requests().stream()
                                        .anyMatch(request -> request.ended().isAfter(failover.time())));
    }

    /** A takeover follows its node's exit within a lease, not counting outages. */
    private boolean mayHaveLostTakeover(Failover failover, Errand errand, Run run) {
        return errand.requests().stream()
                .map(request -> exits.apply(request.process()))
                .anyMatch(exit -> exit.isBefore(run.time())
                        && exit.plus(Fleet.LEASE.multipliedBy(2)).isAfter(failover.replayed()));
    }

    private Map<String, Boolean> ofTool(String owner, Errand errand, JsonNode answer) {
        ScriptedTools.Order order = errand.order();
        List<JsonNode> calls = answer.path("parts")
                .valueStream()
                .filter(part -> part.has("toolCallId"))
                .toList();
        JsonNode call = calls.isEmpty() ? MissingNode.getInstance() : calls.get(0);
        String state = call.path("state").asString("");
        boolean succeeded = state.equals("output-available");
        List<Run> all = runs(errand);
        List<ScriptedTools.Call> runs =
                all.stream().filter(run -> !excuses(errand, run)).map(Run::call).toList();
        int committed = Collections.frequency(rows, order.question());
        boolean mayLackItsRow = all.stream().flatMap(this::lagging).findAny().isPresent();
        Map<String, Boolean> broken = new TreeMap<>();
        broken.put("called twice", calls.size() > 1);
        broken.put("ran twice", order.tool().equals(ORDINARY) && runs.size() > 1);
        broken.put("ran with another key or input", Set.copyOf(runs).size() > 1);
        broken.put("never ran", succeeded && all.isEmpty());
        broken.put(
                "ran unapproved",
                !runs.isEmpty()
                        && order.needsApproval()
                        && !call.at("/approval/approved").asBoolean(false));
        broken.put(
                "approved by nobody",
                call.at("/approval/approved").asBoolean(false)
                        && errand.sent(Act.APPROVE).findAny().isEmpty());
        broken.put(
                "ran unrecorded",
                runs.stream()
                        .anyMatch(
                                run -> !run.id().equals(call.path("toolCallId").asString(""))
                                        || !run.input()
                                                .nonce()
                                                .equals(call.at("/input/nonce").asString(""))));
        broken.put(
                "ran for another",
                all.stream()
                        .map(Run::call)
                        .anyMatch(run -> !owner.equals(run.owner())
                                || !Objects.equals(run.approver(), order.needsApproval() ? owner : null)));
        broken.put("committed without a result", committed > (succeeded ? 1 : 0));
        broken.put(
                "has a result without its commit",
                order.tool().equals(TRANSACTIONAL) && succeeded && committed == 0 && !mayLackItsRow);
        return broken;
    }

    /** The asynchronous failovers whose replica may have lacked a run's record, or its commit a moment later. */
    private Stream<Failover> lagging(Run run) {
        return failovers.stream()
                .filter(failover -> !failover.synchronous()
                        && run.time().isBefore(failover.time().plus(ChatChecker.DELIVERY))
                        && run.time().plus(ChatChecker.DELIVERY).isAfter(failover.replayed()));
    }

    /** After its commit it stops the answer, so it may end long after the failover that lost that commit. */
    private boolean withdrawalMayBeLost(Errand errand, Errand.Request request) {
        return mayBeLost(errand, request)
                || failovers.stream()
                        .anyMatch(failover ->
                                !failover.synchronous() && failover.overlaps(request.began(), request.ended()));
    }

    /** The repeat of a request may be answered from a commit that a synchronous replica lacks. */
    private boolean mayBeLost(Errand errand, Errand.Request request) {
        return failovers.stream()
                .anyMatch(failover -> failover.reaches(request.began(), request.ended())
                        && (!failover.synchronous()
                                || errand.sent(request.act()).count() > 1));
    }
}
