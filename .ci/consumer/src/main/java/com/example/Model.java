package com.example;

import dev.workflowstream.chat.ChatMessage;
import java.util.List;
import reactor.core.publisher.Flux;

/** Stands for a language model. It repeats the question. */
class Model {

    Flux<String> tokens(String prompt) {
        return Flux.just("You said: ", prompt);
    }

    Flux<String> tokens(List<ChatMessage> history) {
        return tokens(history.get(history.size() - 1).text());
    }
}
