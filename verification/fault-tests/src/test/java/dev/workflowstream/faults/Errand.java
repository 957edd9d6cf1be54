package dev.workflowstream.faults;

import dev.workflowstream.faults.ScriptedTools.Order;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** A question that calls a tool, and what its user was told. Any thread may add. */
record Errand(Order order, Queue<Request> requests) {

    enum Act {
        ASK,
        APPROVE,
        DENY,
        WITHDRAW
    }

    /** @param process that of the node that it went to */
    record Request(Act act, long process, int status, Instant began, Instant ended) {

        boolean isAcknowledged() {
            return status / 100 == 2;
        }
    }

    Errand(Order order) {
        this(order, new ConcurrentLinkedQueue<>());
    }

    Stream<Request> sent(Act act) {
        return requests.stream().filter(request -> request.act() == act);
    }
}
