package dev.workflowstream.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Sets up every test JVM, before its first test. JUnit finds this class as a service. */
public final class TestDefaults implements LauncherSessionListener {

    @Override
    public void launcherSessionOpened(LauncherSession session) {
        Awaitility.setDefaultTimeout(Waiters.PATIENCE);
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultPollInterval(Duration.ofMillis(20));

        // Test classes run side by side. A wait must not catch another test's exception, and an app that starts must
        // not reset the logging of the others.
        Awaitility.doNotCatchUncaughtExceptionsByDefault();
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();

        if (TestPostgres.isCitus()) { // Citus deadlocks on its own catalog if two schemas are distributed at once.
            System.setProperty("junit.jupiter.execution.parallel.enabled", "false");
        }
    }
}
