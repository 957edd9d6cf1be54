package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.boot.WebApplicationType.NONE;

import dev.workflowstream.events.StreamEndedListener;
import dev.workflowstream.internal.events.EventGroups;
import dev.workflowstream.internal.events.ListenerMethods;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.TestPostgres;
import java.net.URI;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;

class EventGroupsTest {

    @AutoClose
    final Apps apps = new Apps();

    static class History {
        final Queue<String> finished = new ConcurrentLinkedQueue<>();

        @StreamEndedListener
        void ended(StreamEndedEvent event) {
            finished.add(event.name() + " " + event.state());
        }
    }

    static class Billing {
        private final Queue<String> billed = new ConcurrentLinkedQueue<>();

        @Transactional
        @StreamEndedListener(group = " ${billing.group:счета} ")
        public void bill(StreamEndedEvent event) {
            billed.add(event.name() + " " + TransactionSynchronizationManager.isActualTransactionActive());
        }

        public Queue<String> billed() {
            return billed;
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Listeners {
        /** Made before the listeners are. */
        @Bean
        WriteResult early(StreamWriter writer) {
            return writer.write("early", Batch.text("a").thenComplete());
        }

        @Bean
        History first(WriteResult early) {
            return new History();
        }

        @Bean
        History second() {
            return new History();
        }

        @Bean
        Object billing() {
            return new Billing();
        }
    }

    @Test
    void everyListenerGetsEveryEndAlsoFromStartUpAndShutdownUntilItsGroupLapses() {
        App app = apps.start(NONE, Listeners.class, "workflow.stream.shutdown.drain=0s");
        Queue<Object> onChannel = new ConcurrentLinkedQueue<>();
        assertThat(app.context().getBeanNamesForType(PostgresSubscribableChannel.class))
                .containsExactly("streamEndedChannel");
        app.bean(PostgresSubscribableChannel.class).subscribe(message -> onChannel.add(message.getPayload()));

        app.bean(StreamWriter.class).write("s", Batch.text("a").thenComplete());

        await().untilAsserted(() -> {
            assertThat(finished(app, "first")).containsExactlyInAnyOrder("early COMPLETED", "s COMPLETED");
            assertThat(finished(app, "second")).containsExactlyInAnyOrder("early COMPLETED", "s COMPLETED");
            assertThat(app.bean(Billing.class).billed()).contains("s true");
            assertThat(onChannel).hasSize(1);
        });

        app.bean(StreamWriter.class).pipeText("drained", Flux.never());
        app.close();
        App next = apps.start(NONE, History.class, Billing.class);

        await().untilAsserted(
                        () -> assertThat(next.bean(Billing.class).billed()).containsExactly("drained true"));
        await().untilAsserted(() -> assertThat(groupsIn(next, "stream_event"))
                .containsExactly("", "application/first.ended", "application/second.ended"));

        next.bean(JdbcTemplate.class)
                .update("update " + apps.schema() + ".stream_subscription set expires_at = now() - interval '1 day'"
                        + " where group_name = 'application/first.ended'");

        await().until(() -> !groupsIn(next, "stream_subscription").contains("application/first.ended"));
        assertThat(groupsIn(next, "stream_event")).containsExactly("", "application/second.ended");
        assertThat(next.bean(History.class).finished).isEmpty();
    }

    @Test
    void stuckAndFailingGroupsHoldUpNoOtherAndManyGroupsShareFewThreads() {
        App app = apps.start(NONE);
        EventGroups groups = app.bean(EventGroups.class);
        AtomicInteger handled = new AtomicInteger();
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 100; i++) {
            groups.channel("quick-" + i).subscribe(message -> {
                threads.add(Thread.currentThread());
                handled.incrementAndGet();
            });
        }
        end(app, "a", 10);
        await().until(() -> handled.get() == 1000);
        assertThat(threads).hasSizeLessThan(50);

        CompletableFuture<Void> release = new CompletableFuture<>();
        Set<String> entered = ConcurrentHashMap.newKeySet();
        AtomicInteger released = new AtomicInteger();
        for (int i = 0; i < 12; i++) {
            String group = "stuck-" + i;
            groups.channel(group).subscribe(message -> {
                entered.add(group);
                release.join();
                released.incrementAndGet();
            });
        }
        groups.channel("failing").subscribe(message -> {
            throw new IllegalStateException("never");
        });
        end(app, "b", 5);
        await().until(() -> entered.size() == 12);
        end(app, "c", 5);

        await().until(() -> handled.get() == 2000);
        release.complete(null);
        await().until(() -> groupsIn(app, "stream_event").equals(List.of("failing")));
        assertThat(released).hasValue(120);
        assertThat(handled).hasValue(2000);
    }

    @Test
    @Tag("extended")
    void modeNoneStartsWithoutADatabaseAndItsListenersSubscribeOnceThereIsOne() {
        apps.start(NONE);
        int port = URI.create(TestPostgres.url().substring("jdbc:".length())).getPort();
        try (FaultProxy proxy = new FaultProxy(port)) {
            proxy.swallow();
            App app = apps.start(
                    NONE,
                    History.class,
                    Billing.class,
                    "spring.datasource.url=" + TestPostgres.url().replace(":" + port, ":" + proxy.port()),
                    "workflow.stream.schema.mode=none",
                    "workflow.stream.deadlines.page=1h");

            proxy.routeTo(port);
            proxy.cutAll();
            app.bean(StreamWriter.class).write("s", Batch.text("a").thenComplete());

            await().until(() -> app.bean(History.class).finished.contains("s COMPLETED"));
            app.close();
        }
    }

    @Test
    @Tag("extended")
    void modeNoneWithADatabaseSubscribesBeforeAnyBeanWrites() {
        apps.start(NONE).close();

        App app = apps.start(NONE, Listeners.class, "workflow.stream.schema.mode=none");

        await().until(() -> finished(app, "first").contains("early COMPLETED"));
    }

    static class Later {
        @StreamEndedListener
        CompletableFuture<Void> ended(StreamEndedEvent event) {
            return new CompletableFuture<>();
        }
    }

    static class Blank {
        @StreamEndedListener(group = " ")
        void ended(StreamEndedEvent event) {}
    }

    @Test
    void aListenerThatCannotWorkIsRefusedByName() {
        assertRefused(new Later(), "wrong signature");
        assertRefused(new Blank(), "invalid group");
    }

    private static void assertRefused(Object listener, String problem) {
        var beans = new DefaultListableBeanFactory();
        beans.registerSingleton("mine", listener);
        assertThatThrownBy(() -> new ListenerMethods(null, beans, new StandardEnvironment()))
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContainingAll("mine.ended", problem);
    }

    private static void end(App app, String run, int streams) {
        IntStream.range(0, streams)
                .mapToObj(i -> app.bean(StreamWriter.class)
                        .writeAsync(run + "/" + i, Batch.text("a").thenComplete()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static Queue<String> finished(App app, String bean) {
        return app.context().getBean(bean, History.class).finished;
    }

    private List<String> groupsIn(App app, String table) {
        return app.bean(JdbcTemplate.class)
                .queryForList(
                        "select distinct group_name from " + apps.schema() + "." + table + " order by 1", String.class);
    }
}
