package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.Part;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** Shows the documents that a retriever has found. Their text stays on the server. */
public final class Documents {

    private Documents() {}

    /**
     * A link without its password if the metadata has a web address, and otherwise a document. The pieces of one file give the same source.
     *
     * @param id for a document that has no name
     */
    public static Part.Source toSource(String id, Map<String, ?> metadata) {
        Optional<String> url = values(metadata, "url", "source_url", "source")
                .filter(value -> value.matches("(?is)https?://.+"))
                .findFirst();
        Optional<String> title = values(metadata, "title").findFirst();
        if (url.isPresent()) {
            return new Part.Source(url.get().replaceFirst("(?<=://)[^/?#]*@", ""), title.orElse(null));
        }
        // A path's folders are the server's business.
        Optional<String> name = title.or(() -> values(metadata, "file_name", "source")
                .map(path -> path.replaceFirst("(?s).*[/\\\\]", ""))
                .findFirst());
        return Part.Source.document(name.orElse(id), name.orElse("Document"));
    }

    private static Stream<String> values(Map<String, ?> metadata, String... keys) {
        return Stream.of(keys)
                .flatMap(key -> Stream.ofNullable(metadata.get(key)))
                .map(Object::toString)
                .filter(StringUtils::hasText);
    }
}
