"""A run of tests as JUnit XML, with a suite for each file."""

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulekit.language.words import printable
from rulekit.testing.results import file_of
from rulekit.testing.runner import TestRun

_RUN = "rulekit"  # the suite of what belongs to no file


def junit_xml(run: TestRun) -> str:
    """Whatever fails the run is a case here too: a file with errors, no tests, or low coverage."""
    cases = defaultdict(list)
    for result in run.results:
        file, line = file_of(result.test.span), str(result.test.span.line)
        case = _element("testcase", name=result.test.name, classname=file, file=file, line=line)
        if not result.passed:
            case.append(_element("failure", str(result), message=result.reason))
        cases[file].append(case)
    for setback in run.setbacks:
        case = _element("testcase", name="load", classname=setback.file or _RUN)
        case.append(_element("error", str(setback), message=setback.message))
        cases[setback.file or _RUN].append(case)
    if run.shortfall:
        case = _element("testcase", name="coverage", classname=_RUN)
        gaps = "\n".join([str(run.coverage), *run.coverage.gaps()])
        case.append(_element("failure", gaps, message=run.shortfall))
        cases[_RUN].append(case)

    root = _element("testsuites", name=_RUN)
    for file, its_cases in cases.items():
        suite = SubElement(root, "testsuite", name=printable(file))
        suite.extend(its_cases)
    for parent in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            parent.set(total, str(len(list(parent.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _element(tag: str, text: str = "", **attributes: str) -> Element:
    """XML 1.0 has no way to write most control characters, so they are spelt out."""
    element = Element(tag, {key: printable(value) for key, value in attributes.items()})
    element.text = "\n".join(map(printable, text.split("\n")))
    return element
