package dev.workflowstream.chat.internal.history;

import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.ChatUser;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;
import tools.jackson.databind.node.ObjectNode;

/** Deletes chats, and all that a user has. An answer in progress is stopped first, so its end is still reported. */
final class Deletions {

    private static final int BATCH = 500;
    private static final long BATCH_BYTES = 1 << 20;

    /** A transaction keeps a lock for each chat, and a server has only some thousands for all sessions. */
    private static final int MOST_IN_A_TRANSACTION = 1000;

    /** A page that keeps asking can start an answer each time that the last has been stopped. */
    private static final int MAX_STOPS = 50;

    private final ChatRows rows;
    private final Transcripts transcripts;
    private final Endings endings;
    private final Belongings belongings;

    Deletions(ChatRows rows, Transcripts transcripts, Endings endings) {
        this.rows = rows;
        this.transcripts = transcripts;
        this.endings = endings;
        this.belongings = new Belongings(rows);
    }

    /** The key is null if there was no chat. */
    static ObjectNode deleting(String chatId, @Nullable Long key) {
        return ChatRows.change("delete", chatId).put("key", key).put("stamp", Stamps.after(key == null ? 0 : key));
    }

    /** Deletes the chat that it reads, and never another that has taken its id. */
    void delete(Supplier<Snapshot> reading) {
        Snapshot snapshot;
        do {
            snapshot = reading.get();
        } while (snapshot.chat() == null
                && !rows.write(deleting(snapshot.chatId(), null)).equals(ChatRows.DONE));
        if (snapshot.chat() != null) {
            ObjectNode change = deleting(snapshot.chatId(), snapshot.chat().key());
            finish(change, rows.write(change));
        }
    }

    long erase(ChatUser user) {
        Assert.state(
                !TransactionSynchronizationManager.isActualTransactionActive()
                        || belongings.chatIds(user).size() <= MOST_IN_A_TRANSACTION,
                "A user with over 1,000 chats cannot be erased in a transaction. Call erase before or after it");
        long chats = 0;
        for (List<StoredChat> some = belongings.chats(user, null, BATCH, BATCH_BYTES);
                !some.isEmpty();
                some = belongings.chats(user, null, BATCH, BATCH_BYTES)) {
            chats += some.size();
            rows.writeAll(
                    some.stream().map(chat -> deleting(chat.id(), chat.key())).toList(), this::finish);
        }
        List<ObjectNode> rest = new ArrayList<>();
        for (Belongings.GuestMessage message : belongings.guestMessages(user)) {
            if (message.isOpen()) {
                stop(transcripts.readHeads(message.chatId(), Query.at(message.seq())), message.seq());
            }
            rest.add(ChatRows.change("eraseGuest", message.chatId())
                    .put("id", message.id())
                    .put("seq", message.seq()));
        }
        belongings.files(user).forEach(file -> rest.add(ChatFiles.dropping(file.chatId(), file.id(), true)));
        rows.writeAll(rest, (change, verdict) -> {});
        return chats;
    }

    private void finish(ObjectNode change, String verdict) {
        String chatId = StoredJson.string(change, "chat");
        for (int stops = 0; verdict.matches("[0-9]+"); stops++, verdict = rows.write(change)) {
            if (stops == MAX_STOPS) {
                throw new StreamUnavailableException(ChatNames.run(chatId), "the chat keeps getting new answers", null);
            }
            Snapshot open = transcripts.readHeads(chatId, Query.at(Long.parseLong(verdict)));
            if (open.chat() != null
                    && open.chat().key() == change.required("key").longValue()) {
                stop(open, Long.parseLong(verdict));
            }
        }
    }

    private void stop(Snapshot chat, long seq) {
        chat.openAt(seq).ifPresent(answer -> endings.stop(chat.chatId(), answer));
    }
}
