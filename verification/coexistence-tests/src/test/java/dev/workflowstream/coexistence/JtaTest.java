package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.jta.TransactionManager;
import com.arjuna.ats.jta.UserTransaction;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamWriter;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** With Narayana, and a pool that takes no part in its transactions though it looks as if it did. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JtaTest {

    static {
        CoordinatorEnvironmentBean coordinator = arjPropertyManager.getCoordinatorEnvironmentBean();
        coordinator.setTransactionStatusManagerEnable(false); // It would listen on a port.
        arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir("target/narayana");
    }

    @AutoClose
    final Site site = new Site();

    final JtaTransactionManager manager =
            new JtaTransactionManager(UserTransaction.userTransaction(), TransactionManager.transactionManager());
    final SiteApp app = site.start(
            SiteApp.bean(JtaTransactionManager.class, manager), "spring.datasource.hikari.auto-commit=false");
    final StreamWriter writer = app.writer();
    final TransactionTemplate transaction = new TransactionTemplate(manager);

    @Test
    void aBlockingWriteIsRefusedAndReadsGoOn() {
        writer.append("run/s", "a");
        List<ThrowingCallable> writes = List.of(
                () -> writer.append("run/s", "b"),
                () -> writer.complete("run/s"),
                () -> writer.delete("run/s"),
                () -> writer.deleteRun("run"));

        transaction.executeWithoutResult(status -> {
            writes.forEach(JtaTest::assertRefused);
            app.bean(JdbcTemplate.class).execute("select 'binds a connection to the thread'");
            writes.forEach(JtaTest::assertRefused);
            assertThat(app.texts("run/s")).containsExactly("a");
            status.setRollbackOnly();
        });

        assertThat(writer.append("run/s", "b")).isOne();
    }

    @Test
    void theWaysThatTheRefusalNamesAllWrite() {
        TransactionTemplate outside = new TransactionTemplate(manager);
        outside.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);

        transaction.executeWithoutResult(status -> {
            outside.executeWithoutResult(suspended -> writer.append("s", "outside"));
            assertRefused(() -> writer.append("s", "resumed"));
            writer.appendAsync("s", new byte[] {'x'}).join();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    writer.append("s", "after");
                }
            });
        });

        assertThat(app.texts("s")).containsExactly("outside", "x", "after");
    }

    private static void assertRefused(ThrowingCallable write) {
        assertThatThrownBy(write)
                .isInstanceOf(StreamException.class)
                .hasMessageContainingAll("nothing was stored", "JTA", "after the commit");
    }
}
