from django.contrib import admin

from casino.admin import sign_in, users  # noqa: F401

admin.site.login_form = sign_in.SignInForm
