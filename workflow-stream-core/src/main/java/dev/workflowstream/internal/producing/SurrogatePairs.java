package dev.workflowstream.internal.producing;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Models emit UTF-16 units, so an emoji can come as two tokens, neither of which is text alone. */
final class SurrogatePairs {

    private String held = "";

    private SurrogatePairs() {}

    /** Moves a high surrogate at the end of an item to the next item. One left at the end is emitted, to be refused. */
    static Publisher<String> joined(Publisher<String> source) {
        return Flux.defer(() -> {
            SurrogatePairs pairs = new SurrogatePairs();
            return Flux.from(source)
                    .mapNotNull(pairs::next)
                    .concatWith(Mono.fromSupplier(() -> pairs.held).filter(rest -> !rest.isEmpty()));
        });
    }

    private @Nullable String next(String item) {
        String text = held.isEmpty() ? item : held + item;
        boolean split = !text.isEmpty() && Character.isHighSurrogate(text.charAt(text.length() - 1));
        int cut = split ? text.length() - 1 : text.length();
        held = text.substring(cut);
        return split && cut == 0 ? null : text.substring(0, cut);
    }
}
