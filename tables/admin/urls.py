"""This app's own pages, under /admin/."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
