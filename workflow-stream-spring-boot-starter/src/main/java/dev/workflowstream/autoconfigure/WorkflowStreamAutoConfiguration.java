package dev.workflowstream.autoconfigure;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.connections.DirectConnections;
import dev.workflowstream.internal.events.EventGroups;
import dev.workflowstream.internal.events.ListenerMethods;
import dev.workflowstream.internal.events.StreamEndedChannel;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Postgres;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.spi.Threads;
import java.util.ArrayList;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Provides {@link StreamReader}, {@link StreamWriter} and the stream-ended channel. It registers no {@code Flyway},
 * {@code DataSource} or {@code Executor} bean, since each would displace Boot's own.
 */
@AutoConfiguration(after = DataSourceAutoConfiguration.class)
@ConditionalOnBooleanProperty(name = "workflow.stream.enabled", matchIfMissing = true)
@EnableConfigurationProperties({StreamSettings.class, WorkflowStreamProperties.class})
@ImportRuntimeHints(WorkflowStreamRuntimeHints.class)
public final class WorkflowStreamAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    DirectConnections workflowStreamConnections(
            @WorkflowStreamDataSource ObjectProvider<DataSource> marked, ObjectProvider<DataSource> any) {
        return DirectConnections.behind(choose(marked, any));
    }

    @Bean
    @ConditionalOnMissingBean
    Threads workflowStreamThreads() {
        return new Threads();
    }

    /** After the app's own migrations, which may install our tables or expect to find their schema empty. */
    @Bean
    @DependsOnDatabaseInitialization
    @ConditionalOnMissingBean
    StreamNode workflowStreamNode(
            StreamSettings settings,
            @WorkflowStreamDataSource ObjectProvider<DataSource> marked,
            ObjectProvider<DataSource> any,
            DirectConnections direct,
            Threads threads,
            ObjectProvider<JsonMapper> mapper,
            ObjectProvider<Measurements> measurements) {
        return Postgres.startNode(
                settings,
                choose(marked, any),
                direct,
                mapper.getIfUnique(JsonMapper::shared),
                measurements.getIfUnique(() -> Measurements.NONE),
                threads);
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    StreamReader streamReader(StreamNode node) {
        return node.reader();
    }

    /** After the listeners have subscribed, so that no stream ends without their events. */
    @Bean
    @ConditionalOnMissingBean
    StreamWriter streamWriter(StreamNode node, ListenerMethods subscribed) {
        return node.writer();
    }

    @Bean
    @ConditionalOnMissingBean
    HintListener workflowStreamListener(
            StreamNode node, DirectConnections direct, WorkflowStreamProperties properties) {
        WorkflowStreamProperties.Listener listener = properties.getListener();
        String url = StringUtils.hasText(listener.getUrl()) ? listener.getUrl().strip() : null;
        if (url != null && !url.startsWith("jdbc:")) {
            // The value is not shown, since it may hold a password.
            throw new StreamSetupException(
                    "workflow.stream.listener.url cannot be '...'.",
                    "Set it to a JDBC URL, such as jdbc:postgresql://host:5432/database.",
                    null);
        }
        return new HintListener(node, direct, url, listener.getUsername(), listener.getPassword());
    }

    @Bean
    @ConditionalOnMissingBean
    EventGroups workflowStreamEventGroups(StreamNode node, HintListener listener) {
        return new EventGroups(node, listener);
    }

    @Bean
    @ConditionalOnMissingBean
    ListenerMethods workflowStreamListenerMethods(
            EventGroups groups, ConfigurableListableBeanFactory beans, Environment environment) {
        return new ListenerMethods(groups, beans, environment);
    }

    /** A fallback, so that an app that injects its own channel by type still gets its own. */
    @Bean
    @Fallback
    @ConditionalOnMissingBean(name = "streamEndedChannel")
    StreamEndedChannel streamEndedChannel(EventGroups groups) {
        return groups.channel(EventGroups.CHANNEL);
    }

    /** First thing at shutdown, so that the drain and the web server's graceful shutdown share their time. */
    @Bean
    @ConditionalOnMissingBean(name = "workflowStreamDrainStart")
    SmartLifecycle workflowStreamDrainStart(StreamNode node, ObjectProvider<HandOverHandler> handlers) {
        return new PhaseAction(
                SmartLifecycle.DEFAULT_PHASE,
                () -> node.serve(handlers.orderedStream().toList()),
                node::beginDrain);
    }

    /** After the web server's last requests, which may start pipes, and before it closes its connections. */
    @Bean
    @ConditionalOnMissingBean(name = "workflowStreamDrainEnd")
    SmartLifecycle workflowStreamDrainEnd(StreamNode node) {
        return new PhaseAction(SmartLifecycle.DEFAULT_PHASE - 1536, () -> {}, node::finishDrain);
    }

    @Bean
    @ConditionalOnMissingBean(name = "workflowStreamDurationUnits")
    static ConfigurationPropertiesBindHandlerAdvisor workflowStreamDurationUnits() {
        return DurationUnits::new;
    }

    /** Boot would add a listener bean only to the transaction managers that it makes itself. */
    @Bean
    @ConditionalOnMissingBean(name = "workflowStreamCommitDetection")
    static BeanPostProcessor workflowStreamCommitDetection() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof ConfigurableTransactionManager manager) {
                    // The app may have set a list that cannot be added to.
                    var listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
                    listeners.add(PostgresStreams.transactionListener());
                    manager.setTransactionExecutionListeners(listeners);
                }
                return bean;
            }
        };
    }

    private static DataSource choose(ObjectProvider<DataSource> marked, ObjectProvider<DataSource> any) {
        ObjectProvider<DataSource> candidates = marked.stream().findAny().isPresent() ? marked : any;
        DataSource chosen = candidates.getIfUnique();
        if (chosen == null) {
            long count = candidates.stream().count();
            throw new StreamSetupException(
                    "workflow-stream needs one DataSource, and found " + count + ".",
                    count == 0
                            ? "Set spring.datasource.url, or set workflow.stream.enabled=false."
                            : "Mark exactly one DataSource bean with @WorkflowStreamDataSource.",
                    null);
        }
        return chosen;
    }
}
