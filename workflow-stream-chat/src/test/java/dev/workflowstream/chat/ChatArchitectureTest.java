package dev.workflowstream.chat;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "dev.workflowstream.chat", importOptions = ImportOption.DoNotIncludeTests.class)
class ChatArchitectureTest {

    @ArchTest
    static final ArchRule theChatUsesOnlyTheApiAndTheSpi =
            noClasses().should().dependOnClassesThat().resideInAPackage("dev.workflowstream.internal..");

    @ArchTest
    static final ArchRule packagesDependOneWay =
            slices().matching("dev.workflowstream.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule onlyTheAdapterNeedsSpringAi = noClasses()
            .that()
            .resideOutsideOfPackage("..springai..")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("org.springframework.ai..");

    @ArchTest
    static final ArchRule onlyItsAdapterNeedsLangChain4j = noClasses()
            .that()
            .resideOutsideOfPackage("..langchain4j..")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("dev.langchain4j..");
}
