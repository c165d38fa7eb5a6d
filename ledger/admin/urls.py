"""This app's own pages, under /admin/."""

from django.urls import path

from ledger.admin import corrections, rake_preview

urlpatterns = [
    path("corrections/adjust/", corrections.adjust_wallet, name="adjust_wallet"),
    path("corrections/refund/<int:settlement_id>/", corrections.refund_rake, name="refund_rake"),
    path("rake-preview/", rake_preview.rake_preview, name="rake_preview"),
]
