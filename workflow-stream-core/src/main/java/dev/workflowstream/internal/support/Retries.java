package dev.workflowstream.internal.support;

import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/** The pauses between attempts at the database. */
public final class Retries {

    private static final ExponentialBackOff PAUSES = new ExponentialBackOff(10, 2);

    static {
        PAUSES.setMaxInterval(500);
        PAUSES.setJitter(5);
    }

    private Retries() {}

    public static BackOffExecution start() {
        return PAUSES.start();
    }
}
