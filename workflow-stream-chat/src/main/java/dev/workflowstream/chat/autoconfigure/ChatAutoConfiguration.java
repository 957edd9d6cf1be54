package dev.workflowstream.chat.autoconfigure;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.autoconfigure.WorkflowStreamAutoConfiguration;
import dev.workflowstream.autoconfigure.WorkflowStreamWebAutoConfiguration;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.internal.answering.AnswerEvents;
import dev.workflowstream.chat.internal.answering.AnswerRunner;
import dev.workflowstream.chat.internal.answering.AnswerTimers;
import dev.workflowstream.chat.internal.answering.AppAnswers;
import dev.workflowstream.chat.internal.answering.Desk;
import dev.workflowstream.chat.internal.answering.Setting;
import dev.workflowstream.chat.internal.history.AnswerMeters;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.ChatRows;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.chat.internal.history.Sweeper;
import dev.workflowstream.chat.internal.history.ToolCommits;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.http.ChatRoutes;
import dev.workflowstream.chat.internal.http.MvcRoutes;
import dev.workflowstream.chat.internal.http.WebFluxRoutes;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.chat.internal.live.Watchers;
import dev.workflowstream.chat.internal.upgrade.Move;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.spi.web.ReactiveResponses;
import dev.workflowstream.spi.web.ReservedNames;
import dev.workflowstream.spi.web.ServletResponses;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;

/** Provides {@code ChatHistory}, and opens the routes if the app has a {@link Chat} bean. */
@AutoConfiguration(after = {WorkflowStreamAutoConfiguration.class, WorkflowStreamWebAutoConfiguration.class})
@ConditionalOnBean(StreamNode.class)
@ImportRuntimeHints(ChatRuntimeHints.class)
public final class ChatAutoConfiguration {

    /** It installs the tables and moves old chats, so it comes before any request. */
    @Bean
    @Fallback
    @Lazy(false)
    ChatStore workflowStreamChatHistory(
            StreamNode node,
            StreamReader reader,
            StreamWriter writer,
            ObjectProvider<Chat> chats,
            ObjectProvider<AnswerMeters> meters) {
        StreamSettings settings = node.settings();
        node.tables().install(ChatRows.SCRIPTS);
        Move move = new Move(
                node.tables(),
                reader,
                writer,
                node.threads().jobs(),
                settings.getDeadlines().getPage());
        if (settings.getSchema().getMode() != StreamSettings.SchemaMode.NONE) {
            move.start().join();
        }
        // Asked for late, since the bean may need the history to be made.
        Supplier<Optional<Chat>> chat = SingletonSupplier.of(() -> Optional.ofNullable(chats.getIfAvailable()))::obtain;
        ChatRows rows = new ChatRows(node.tables(), move::await);
        Transcripts transcripts = new Transcripts(rows, reader, node.threads().jobs());
        Endings endings = new Endings(
                rows,
                transcripts,
                writer,
                () -> chat.get().map(Chat::replayWindow).orElse(Duration.ZERO),
                meters.getIfUnique(() -> AnswerMeters.NONE));
        return new ChatStore(
                rows,
                transcripts,
                endings,
                () -> chat.get().map(Chat::idleTtl),
                settings.getMaxChunkSize().toBytes());
    }

    @Bean
    ReservedNames workflowStreamChatNames() {
        return ChatNames::isOfAChat;
    }

    @Bean
    @Lazy(false)
    SmartInitializingSingleton workflowStreamChatSweeper(
            ChatStore store, StreamNode node, ObjectProvider<Sweeper.Expiry> expiry) {
        return () -> new Sweeper(store, node.threads(), expiry.getIfUnique())
                .start(node.settings().getLeaseTime());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean({Chat.class, StreamNode.class})
    static class Answering {

        @Bean
        Room workflowStreamChatRoom(Chat chat) {
            return new Room(chat.memory().toBytes());
        }

        @Bean
        MemoryBudget.Named workflowStreamChatMemoryUse(Room room) {
            return new MemoryBudget.Named("chats", room.budget());
        }

        @Bean
        Setting workflowStreamChatSetting(
                Chat chat,
                ChatStore store,
                StreamNode node,
                Room room,
                ObjectProvider<AnswerMeters> meters,
                ObjectProvider<PlatformTransactionManager> transactions) {
            return new Setting(
                    chat,
                    store,
                    new ToolCommits(
                            store.rows(),
                            transactions::getIfUnique,
                            node.settings().getLeaseTime(),
                            node.threads().sources()),
                    node.threads().sources(),
                    room,
                    meters.getIfUnique(() -> AnswerMeters.NONE),
                    node.settings().getMaxChunkSize().toBytes());
        }

        @Bean
        AnswerRunner workflowStreamChatRunner(Setting setting) {
            return new AnswerRunner(setting);
        }

        @Bean
        Desk workflowStreamChatDesk(Setting setting, AnswerRunner runner) {
            return new Desk(setting, runner);
        }

        @Bean
        @Fallback
        AppAnswers workflowStreamChatAnswers(Setting setting, Desk desk) {
            return new AppAnswers(setting, desk);
        }

        @Bean
        @Lazy(false)
        AnswerEvents workflowStreamChatEvents(Chat chat) {
            return AnswerEvents.of(chat);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean({Chat.class, StreamNode.class})
    @ConditionalOnClass(MeterBinder.class)
    @ConditionalOnBooleanProperty(name = "workflow.stream.metrics.enabled", matchIfMissing = true)
    static class Meters {

        @Bean
        AnswerTimers workflowStreamChatTimers() {
            return new AnswerTimers();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean({Chat.class, StreamNode.class, ServletResponses.class})
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {

        @Bean
        org.springframework.web.servlet.function.RouterFunction<?> workflowStreamChatRoutes(
                Chat chat,
                ChatStore store,
                Desk desk,
                Room room,
                StreamNode node,
                ServletResponses responses,
                BeanFactory beans) {
            return MvcRoutes.of(new ChatRoutes(chat, store, desk, room, Watchers.start(store, node)), responses, beans);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean({Chat.class, StreamNode.class, ReactiveResponses.class})
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class WebFlux {

        @Bean
        WebFluxRoutes workflowStreamChatWebFlux(
                Chat chat, ChatStore store, Desk desk, Room room, ReactiveResponses responses, StreamNode node) {
            return new WebFluxRoutes(
                    new ChatRoutes(chat, store, desk, room, Watchers.start(store, node)),
                    responses,
                    node.settings().getDeadlines().getSlowClient());
        }

        @Bean
        org.springframework.web.reactive.function.server.RouterFunction<?> workflowStreamChatRoutes(
                WebFluxRoutes routes, BeanFactory beans) {
            return routes.router(beans);
        }
    }
}
