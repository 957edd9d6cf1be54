package dev.workflowstream.chat.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.injector.DefaultContentInjector;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.query.Metadata;
import dev.langchain4j.rag.query.Query;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.models.Conversation;
import dev.workflowstream.chat.internal.models.Documents;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/** The documents that a retriever has found for a turn's question. */
record Retrieval(List<Content> contents) {

    /** It may block. */
    static Retrieval of(@Nullable ContentRetriever retriever, Turn turn) {
        String question = turn.prompt();
        if (retriever == null || question.isBlank()) {
            return new Retrieval(List.of());
        }
        Metadata metadata = Metadata.from(UserMessage.from(question), turn.chatId(), List.of());
        return new Retrieval(retriever.retrieve(Query.from(question, metadata)));
    }

    List<Part> sources() {
        return contents.stream()
                .map(Content::textSegment)
                .<Part>map(segment -> Documents.toSource(
                        DigestUtils.md5DigestAsHex(segment.text().getBytes(UTF_8)),
                        segment.metadata().toMap()))
                .toList();
    }

    /** Adds their text to the last question. LangChain4j's injector would drop its files, so it gets only the text. */
    List<Conversation.Message> addTo(List<Conversation.Message> prompt) {
        List<Conversation.Message> messages = new ArrayList<>(prompt);
        for (int i = messages.size() - 1; i >= 0 && !contents.isEmpty(); i--) {
            if (messages.get(i) instanceof Conversation.Question question) {
                UserMessage injected =
                        (UserMessage) new DefaultContentInjector().inject(contents, UserMessage.from(question.text()));
                messages.set(i, new Conversation.Question(injected.singleText(), question.files()));
                break;
            }
        }
        return messages;
    }
}
