package dev.workflowstream.chat;

import org.springframework.ai.tool.annotation.Tool;
import org.springframework.transaction.annotation.Transactional;

/** A tool of each kind, for both libraries. Each runs the test's work. Spring AI can call a proxy only of a public class. */
public class BankTools {

    private final Runnable work;

    BankTools(Runnable work) {
        this.work = work;
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    public String ordinary() {
        return pay();
    }

    @IdempotentTool
    @Tool
    @dev.langchain4j.agent.tool.Tool
    public String idempotent() {
        return pay();
    }

    @TransactionalTool
    @Transactional
    @Tool
    @dev.langchain4j.agent.tool.Tool
    public String transactional() {
        return pay();
    }

    @NeedsApproval
    @Tool
    @dev.langchain4j.agent.tool.Tool
    public String approved() {
        return pay();
    }

    @Tool(requiresConfirmation = true)
    public String confirmed() {
        return pay();
    }

    private String pay() {
        work.run();
        return "paid";
    }
}
