from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from ledger import exports, reports
from ledger.api.callers import holding
from ledger.api.fields import Shape
from ledger.models import AccountKind

CSV = "text/csv"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FILES = {"csv": (f"{CSV}; charset=utf-8", exports.as_csv), "xlsx": (XLSX, exports.as_xlsx)}


class DayRange(Shape):
    def get_fields(self) -> dict[str, Any]:
        # `from` cannot be the name of a class attribute.
        days = {
            name: serializers.DateField(required=not self.is_query, help_text=f"The {which} gaming day.")
            for name, which in (("from", "first"), ("to", "last"))
        }
        return {**days, **super().get_fields()}

    is_query = False


class RakeQuery(DayRange):
    is_query = True
    by = serializers.ChoiceField(list(reports.GROUPINGS), default="day")
    format = serializers.ChoiceField(["json", *FILES], default="json")


class RakeTotals(Shape):
    rounds = serializers.IntegerField(help_text="Settlements.")
    pots = serializers.IntegerField(help_text="Chips in the pots; by player, their stakes less returns.")
    rake = serializers.IntegerField()


class RakeRow(RakeTotals):
    key = serializers.CharField(allow_blank=True, help_text="The date, slug, game or username.")


class RakeReport(DayRange):
    by = serializers.ChoiceField(list(reports.GROUPINGS))
    rows = RakeRow(many=True)
    totals = RakeTotals()


class Sides(Shape):
    debit = serializers.IntegerField()
    credit = serializers.IntegerField()


class TrialBalanceRow(Sides):
    kind = serializers.ChoiceField(AccountKind.values)


class TrialBalance(Shape):
    rows = TrialBalanceRow(many=True)
    totals = Sides()


class ReportViewSet(ViewSet):
    permission_classes = [holding("ledger.view_reports")]

    @extend_schema(
        parameters=[RakeQuery],
        responses={200: RakeReport, (200, CSV): OpenApiTypes.STR, (200, XLSX): OpenApiTypes.BINARY},
    )
    @action(detail=False)
    def rake(self, request: Request) -> HttpResponse:
        """The rake over a range of gaming days, which is today unless given. For auditors and managers."""
        query = RakeQuery.parse(request.query_params)
        report = reports.rake_report(first=query.get("from"), last=query.get("to"), by=query["by"])
        if query["format"] not in FILES:
            return Response(report)
        content_type, write = FILES[query["format"]]
        response = HttpResponse(write(reports.RAKE_COLUMNS, report["rows"]), content_type)
        name = f"rake-by-{report['by']}-{report['from']}-{report['to']}.{query['format']}"
        response["Content-Disposition"] = content_disposition_header(True, name) or ""
        return response

    @extend_schema(responses=TrialBalance)
    @action(detail=False, url_path="trial-balance")
    def trial_balance(self, request: Request) -> Response:
        """All that has left (debit) and reached (credit) each kind of account. For auditors and managers."""
        return Response(reports.trial_balance())
