package dev.workflowstream;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "dev.workflowstream", importOptions = ImportOption.DoNotIncludeTests.class)
class StarterArchitectureTest {

    @ArchTest
    static final ArchRule packagesDependOneWay =
            slices().matching("dev.workflowstream.(**)").should().beFreeOfCycles();

    /** So that it works with whichever reader and writer the app has. */
    @ArchTest
    static final ArchRule httpUsesOnlyTheApi = noClasses()
            .that()
            .resideInAnyPackage("dev.workflowstream.web..", "..internal.http")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("..internal.node", "..internal.storage", "..internal.reading", "..internal.writing");
}
