package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.AnswerMeters;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.ToolCommits;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Room;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * What all answers of a node share.
 *
 * @param threads has a thread for each task, so that an agent which blocks holds up nobody else
 * @param maxAnswer the most bytes in one answer, which is stored in one commit
 */
public record Setting(
        Chat chat,
        ChatStore store,
        ToolCommits commits,
        Executor threads,
        Room room,
        AnswerMeters meters,
        long maxAnswer) {

    Transcripts transcripts() {
        return store.transcripts();
    }

    Endings endings() {
        return store.endings();
    }

    /** The messages that a decision and a prompt need. */
    Query recent() {
        return Query.latest(chat.historyLimit() + 1);
    }

    /** Likewise, for an answer that need not be the last message. */
    Query upTo(long seq) {
        return Query.upTo(seq, chat.historyLimit() + 1);
    }

    /** What an answer is to follow, given the messages that were loaded before it. */
    Turn question(String answerId, List<ChatMessage> history, Loaded source, Asker asker) {
        Snapshot snapshot = source.snapshot();
        return new Turn(
                snapshot.chatId(),
                answerId,
                snapshot.chat() == null || snapshot.chat().belongsTo(asker.user())
                        ? asker.user()
                        : snapshot.chat().ownerAsUser(),
                asker.user(),
                Prompts.window(
                        history,
                        chat.historyLimit(),
                        source.entries().size() < snapshot.rows().size()),
                asker.request());
    }

    /** Likewise, for the last of the loaded messages. */
    Turn question(Loaded upToAnswer, Asker asker) {
        List<ChatMessage> all =
                upToAnswer.entries().stream().map(Entry::message).toList();
        return question(all.get(all.size() - 1).id(), all.subList(0, all.size() - 1), upToAnswer, asker);
    }

    /** What the agent gets for an answer that has these parts so far. */
    Turn turn(Turn question, List<Part> soFar, Room.Lease lease) {
        List<ChatMessage> messages = new ArrayList<>(question.history());
        messages.add(new ChatMessage(question.answerId(), ChatMessage.Role.ASSISTANT, soFar, StreamState.OPEN));
        return new Turn(
                question.chatId(),
                question.answerId(),
                question.owner(),
                question.asker(),
                Prompts.of(messages, chat.historySize().toBytes(), lease),
                question.request());
    }
}
