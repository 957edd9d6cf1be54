package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAnswers;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission.Verdict;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.Sweeper;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The app's way to the desk, which asks nobody for access. Any thread that may block may call. */
public final class AppAnswers implements ChatAnswers, Sweeper.Expiry {

    private final Setting setting;
    private final Desk desk;
    private final Withdrawals withdrawals;

    public AppAnswers(Setting setting, Desk desk) {
        this.setting = setting;
        this.desk = desk;
        this.withdrawals = new Withdrawals(setting.store());
    }

    @Override
    public String ask(String chatId, ChatMessage question, Map<String, ?> request) {
        Assert.isTrue(question.role() == ChatMessage.Role.USER, "A question has the role USER");
        Assert.isTrue(
                !question.text().isBlank() || !question.parts(Part.File.class).isEmpty(), "The question has no text");
        ChatMessage checked = ChatStore.folded(question);
        Assert.isTrue(
                checked.text().length() <= setting.maxAnswer(), "The question is over workflow.stream.max-chunk-size");
        Submission submission = new Submission.Question(
                Submission.Results.NONE,
                List.of(),
                checked,
                Submission.Intent.ONCE,
                false,
                new Submission.Place(null, null, null, Set.of()));
        return submit(chatId, submission, question.author(), JsonMapper.shared().valueToTree(request))
                .map(outcome -> outcome.answer().message().id())
                .or(() -> translating(() -> {
                    Snapshot chat = setting.transcripts().readHeads(chatId, Withdrawals.query(question.id()));
                    return chat.versions(question.id()).stream()
                            .findFirst()
                            .flatMap(known -> withdrawals.answerTo(chat, known));
                }))
                .orElseThrow(
                        () -> new IllegalStateException("The chat has a message with this id that was not answered"));
    }

    @Override
    public void approve(String chatId, String approvalId, @Nullable ChatUser by) {
        decide(chatId, by, () -> new Verdict(approvalId, null, Verdict.Choice.APPROVE, null));
    }

    @Override
    public void deny(String chatId, String approvalId, @Nullable ChatUser by, @Nullable String reason) {
        decide(chatId, by, () -> new Verdict(approvalId, null, Verdict.Choice.DENY, reason));
    }

    @Override
    public void stop(String chatId) {
        translating(() -> {
            setting.endings().stopRunning(setting.transcripts().readHeads(chatId, Query.latest(1)));
            return true;
        });
    }

    @Override
    public void withdraw(String chatId, String questionId) {
        translating(() -> {
            withdrawals.withdraw(
                    setting.transcripts().readHeads(chatId, Withdrawals.query(questionId)),
                    questionId,
                    question -> true);
            return true;
        });
    }

    @Override
    public boolean expire(String chatId, String answerId) {
        return submit(chatId, new Submission.Results(answerId, Map.of(), List.of()), null, StoredJson.object())
                .isPresent();
    }

    private void decide(String chatId, @Nullable ChatUser by, Supplier<Verdict> verdict) {
        var unused = submit(
                chatId, new Submission.Results(null, Map.of(), List.of(translating(verdict))), by, StoredJson.object());
    }

    private Optional<Desk.Outcome> submit(
            String chatId, Submission submission, @Nullable ChatUser user, JsonNode request) {
        Desk.Admission anyone = new Desk.Admission() {
            @Override
            public Snapshot read(ChatAccess.Action action, Query query) {
                return setting.transcripts().read(chatId, query, setting.room());
            }

            @Override
            public void require(ChatAccess.Action action, Snapshot chat) {}
        };
        try (Room.Lease lease = setting.room().lease()) {
            return translating(
                    () -> desk.submit(anyone, submission, new Asker(user, null, request, null, lease, false)));
        }
    }

    /** Gives a refusal the type that {@link ChatAnswers} states. */
    private static <T> T translating(Supplier<T> work) {
        Assert.state(
                !TransactionSynchronizationManager.isActualTransactionActive(),
                "ChatAnswers cannot join a transaction, and would outlast its rollback. Call it after the commit");
        try {
            return work.get();
        } catch (Refusal refusal) {
            throw switch (refusal.status()) {
                case NOT_FOUND -> new NoSuchElementException(refusal.getMessage());
                case BAD_REQUEST, CONTENT_TOO_LARGE -> new IllegalArgumentException(refusal.getMessage());
                default -> new IllegalStateException(refusal.getMessage());
            };
        }
    }
}
