package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.StreamException;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.StoredFile;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The files of the questions in one attempt at a commit. Unless that succeeds, it deletes those that it has stored. */
final class QuestionFiles implements AutoCloseable {

    private static final Log log = LogFactory.getLog(QuestionFiles.class);

    private final ChatFiles files;
    private final List<Part.File> stored = new ArrayList<>();

    QuestionFiles(ChatFiles files) {
        this.files = files;
    }

    /** Looks up the files that the questions refer to. Only the last question can be a reason to refuse. */
    List<ChatMessage> resolve(List<ChatMessage> questions) {
        List<ChatMessage> resolved = new ArrayList<>();
        for (int i = 0; i < questions.size(); i++) {
            try {
                resolved.add(replaceFiles(questions.get(i), this::resolve));
            } catch (Refusal refusal) {
                if (i == questions.size() - 1) {
                    throw refusal;
                }
            }
        }
        return resolved;
    }

    /** Stores the files that came inside a question. */
    ChatMessage store(ChatMessage question) {
        return replaceFiles(question, file -> {
            if (file.content() instanceof StoredFile) {
                return file;
            }
            stored.add(files.store(file, question.author(), false));
            return stored.get(stored.size() - 1);
        });
    }

    void keep() {
        stored.clear();
    }

    @Override
    public void close() {
        try {
            stored.forEach(files::dropIfUnused);
        } catch (StreamException e) {
            log.debug("A refused question's file is left to expire", e);
        }
    }

    private Part.File resolve(Part.File file) {
        return file.content() instanceof StoredFile reference
                ? files.find(reference.id())
                        .map(found -> file.name() == null
                                ? found
                                : new Part.File(found.mediaType(), file.name(), found.content()))
                        .orElseThrow(
                                () -> Refusal.malformed("A file's url names no file of this chat. Upload it again."))
                : file;
    }

    private static ChatMessage replaceFiles(ChatMessage message, UnaryOperator<Part.File> replacement) {
        return message.withParts(message.parts().stream()
                .map(part -> part instanceof Part.File file ? replacement.apply(file) : part)
                .toList());
    }
}
